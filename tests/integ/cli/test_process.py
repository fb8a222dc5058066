"""The command as a real process: signals, pipes, and an AWS that is not set up."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.jobfiles import write_job

COMMAND = [sys.executable, "-m", "estimators"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
TALKS = "import time\nfor _ in range(1200):\n    print('tick', flush=True)\n    time.sleep(0.05)\n"
posix = pytest.mark.skipif(os.name != "posix", reason="It needs signals and local jobs.")


@pytest.fixture(autouse=True)
def closed_port(project, monkeypatch):
    """Every call to AWS goes to a loopback port that is held and does not listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        monkeypatch.setenv("ESTIMATORS_HOME", str(project.parent / "home"))
        monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
        write_job()
        yield


def estimators(*arguments, **options):
    done = subprocess.run([*COMMAND, *arguments], timeout=120, **{**PIPES, **options})
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("arguments", "changes", "code", "words"),
    [
        (["run", "job.yaml"], {"AWS_DEFAULT_REGION": None}, 2, "No AWS region"),
        (["check", "job.yaml"], {"AWS_DEFAULT_REGION": None}, 0, "1 note"),
        (["status", "one", "--region", "us east"], {}, 4, "us east"),
        (["run", "job.yaml"], {"AWS_ACCESS_KEY_ID": None}, 4, "credentials"),
        (["list"], {"AWS_ACCESS_KEY_ID": None}, 0, "only local jobs"),
        (["list"], {"AWS_SECRET_ACCESS_KEY": None}, 4, "credentials"),
        (["check", "job.yaml"], {"AWS_PROFILE": "nobody"}, 4, "nobody"),
        (["list"], {"AWS_ENDPOINT_URL": "127.0.0.1"}, 2, "127.0.0.1"),
        (["run", "job.yaml"], {}, 4, "Could not connect"),
        (["logs", "one"], {}, 4, "Could not connect"),
    ],
)
def test_trouble_with_aws_is_a_message_and_an_exit_code(arguments, changes, code, words):
    environment = {k: v for k, v in (os.environ | changes).items() if v is not None}
    done = estimators(*arguments, env=environment)
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr


def test_help_loads_no_heavy_library():
    done = estimators("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Exit codes" in done.stdout
    assert loaded & {"typer", "boto3", "botocore", "pydantic", "yaml"} == {"typer"}


@posix
@pytest.mark.parametrize("arguments", [["explain", "RES001"], ["schema"]])
def test_a_closed_pipe_ends_a_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = estimators(*arguments, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@posix
def test_a_command_runs_with_its_output_closed():
    assert estimators("check", "job.yaml", preexec_fn=lambda: os.close(1)).returncode == 0


@posix
@pytest.mark.parametrize(
    ("cancel", "keep_running"),
    [("SIGTERM", False), ("SIGINT", False), ("SIGTERM", True), ("SIGINT", True), ("pipe", False)],
)
def test_a_cancelled_run_stops_its_job_unless_told_not_to(project, cancel, keep_running):
    (project / "train.py").write_text(TALKS)
    flags = ["--keep-running"] if keep_running else []
    command = [*COMMAND, "run", "job.yaml", "--local", "--job-name", "one", *flags]
    with subprocess.Popen(command, **PIPES) as process:
        try:
            assert any("tick" in line for line in process.stdout)
            if cancel == "pipe":
                process.stdout.close()
            else:
                process.send_signal(getattr(signal, cancel))
            said = process.stderr.read()
            assert (process.wait(), "Traceback" in said) == (3, False)
            assert ("estimators stop one" in said.splitlines()[-1]) == keep_running
            status = json.loads(estimators("status", "one", "--format", "json").stdout)["status"]
            assert status in (["InProgress"] if keep_running else ["Stopping", "Stopped"])
        finally:
            process.kill()
            estimators("stop", "one", "--wait")


ON_THE_FAKE = """
import os, signal, sys
import botocore.handlers
from estimators._cli.app import main
from estimators.testing import FakeSageMaker

def cancel(**_):
    os.kill(os.getpid(), signal.SIGTERM)

event = "provide-client-params.sagemaker." + sys.argv[1]
botocore.handlers.BUILTIN_HANDLERS.append((event, cancel))
with FakeSageMaker() as fake:
    fake.next_job(polls=None)
    sys.argv[1:] = ["run", "job.yaml"]
    try:
        main()
    finally:
        print("stops:", [call.operation for call in fake.calls].count("StopTrainingJob"))
"""


@posix
@pytest.mark.parametrize("during", ["CreateTrainingJob", "DescribeTrainingJob"])
def test_a_signal_during_a_call_to_sagemaker_still_stops_the_job(during):
    done = subprocess.run([sys.executable, "-c", ON_THE_FAKE, during], timeout=120, **PIPES)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (3, "stops: 1"), done.stderr
