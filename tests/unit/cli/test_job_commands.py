"""run, status, logs, stop, list and download, on the fake and on this machine."""

import io
import os
import tarfile

import boto3
import pytest

from estimators._run.follow.follower import Follower
from estimators.exceptions import AWSError
from tests.support.jobfiles import write_job
from tests.support.launching import operations

JSON = ("--format", "json")
RUN = ("run", "job.yaml", "--job-name", "one")
SECRET = "correct-horse-battery"


@pytest.fixture(autouse=True)
def job_file(project):
    write_job("output_path: s3://data-bucket/out")


def test_run_follows_a_job_and_the_other_commands_find_it(cli, aws):
    aws.next_job(logs=["epoch 1", "epoch 2"])
    ran = cli(*RUN, "--set", "hyperparameters.epochs=2")
    assert (ran.code, "epoch 2" in ran.out) == (0, True)
    assert aws.requests[0]["HyperParameters"]["epochs"] == "2"
    assert "Completed" in cli("status", "one").out
    assert "epoch 1" in cli("logs", "one").out
    assert [line["text"] for line in cli("logs", "one", *JSON).json] == ["epoch 1", "epoch 2"]
    assert cli("list").out.split()[2:] == ["aws", "Completed", "one"]
    assert cli("list", "two", *JSON).json == []
    assert cli("stop", "one") == (0, "one: Completed\n", "")


def test_with_json_the_log_of_run_goes_to_stderr(cli, aws):
    aws.next_job(logs=["epoch 1"])
    ran = cli(*RUN, "--set", "checkpoint_local_path=/c", *JSON)
    assert (ran.json["status"], ran.json["findings"][0]["code"]) == ("Completed", "RUN006")
    assert (ran.err.count("epoch 1"), ran.err.count("RUN006")) == (1, 1)


def test_no_wait_prints_only_the_name_and_stop_ends_the_job(cli, aws):
    aws.next_job(polls=None)
    assert cli(*RUN, "--no-wait")[:2] == (0, "one\n")
    assert cli("status", "one", *JSON).json["status"] == "InProgress"
    assert cli("logs", "one", *JSON)[:2] == (0, "[]\n")
    assert "still running" in cli("download", "one").err
    ran = cli("stop", "one", "--wait", *JSON)
    assert (ran.code, ran.json["status"]) == (0, "Stopped")


def test_run_launches_nothing_from_a_file_with_an_error(cli, aws):
    ran = cli(*RUN, "--set", "instance_count=0")
    assert (ran.code, "RES003" in ran.out, aws.calls) == (1, True, [])
    assert cli(*RUN, "--set", "instance_count=0", *JSON).json["findings"][0]["code"] == "RES003"


@pytest.mark.parametrize("end", [{"fail": "AlgorithmError: boom"}, {"stop": "MaxRuntimeExceeded"}])
def test_a_job_that_fails_or_is_stopped_exits_3(cli, aws, end):
    aws.next_job(**end)
    commands = (RUN, ("status", "one"), ("logs", "one", "-f"), ("logs", "one", "-f", *JSON))
    assert [cli(*command).code for command in commands] == [3, 3, 3, 3]


def test_a_guard_of_the_file_stops_the_job(cli, aws):
    write_job("guards: [{not_finite: {stop: true}}]")
    aws.next_job(logs=["loss=0.5", "loss=nan"], polls=None)
    ran = cli(*RUN, *JSON)
    assert (ran.code, ran.json["status"], "NotFinite" in ran.err) == (3, "Stopped", True)


def test_no_wait_says_that_guards_are_off(cli, aws):
    write_job("guards: [stall]")
    assert "estimators watch one --file job.yaml" in cli(*RUN, "--no-wait").err


def test_a_refusal_by_aws_exits_4(cli, aws):
    aws.fail_next("CreateTrainingJob", "ResourceLimitExceeded")
    ran = cli(*RUN, *JSON)
    assert (ran.code, ran.json["exit_code"]) == (4, 4)


@pytest.mark.parametrize("command", ["status", "logs", "stop", "download"])
def test_a_missing_job_is_named(cli, aws, command):
    for where, code in (("--aws", 4), ("--local", 2)):
        ran = cli(command, "nothing", where, *JSON)
        assert (ran.code, "nothing" in ran.json["error"]) == (code, True)


@pytest.mark.parametrize(
    ("cause", "code"), [(AWSError("The credentials have expired."), 4), (KeyboardInterrupt(), 130)]
)
def test_a_log_that_breaks_off_is_still_json(cli, aws, monkeypatch, cause, code):
    aws.next_job(logs=["a", "b"])
    cli(*RUN)

    def run_then_give_up(self, **arguments):
        run(self, **arguments)
        raise cause

    run = Follower.run
    monkeypatch.setattr(Follower, "run", run_then_give_up)
    ran = cli("logs", "one", *JSON)
    assert (ran.code, len(ran.json), str(cause) in ran.err) == (code, 2, True)


def test_no_command_prints_a_secret(cli, aws):
    write_job(f"hyperparameters: {{api_key: {SECRET}}}\nenvironment: {{DB_PASSWORD: {SECRET}-2}}")
    aws.next_job(logs=[f"--api_key {SECRET}"], fail=f"AlgorithmError: bad key {SECRET}")
    ran = [cli(*RUN), cli("run", "job.yaml", *JSON)]
    for command in (("check", "job.yaml"), ("plan", "job.yaml"), ("status", "one"),
                    ("logs", "one"), ("logs", "one", "--raw"), ("stop", "one")):  # fmt: skip
        ran += [cli(*command), cli(*command, *JSON)]
    assert [each for each in ran if SECRET in each.out + each.err] == []
    assert SECRET in aws.requests[0]["HyperParameters"]["api_key"]


def archive(*names):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = 50_000
            tar.addfile(member, io.BytesIO(os.urandom(member.size)))
    return data.getvalue()


@pytest.fixture
def save(cli, aws):
    model = cli(*RUN, *JSON).json["model"].removeprefix("s3://data-bucket/")
    boto3.client("s3").delete_object(Bucket="data-bucket", Key=model)  # the fake's empty archive
    return lambda body: boto3.client("s3").put_object(Bucket="data-bucket", Key=model, Body=body)


def test_download_fetches_or_unpacks_and_never_overwrites(cli, save, project):
    nothing = cli("download", "one")
    assert (nothing.code, len(nothing.err.splitlines())) == (2, 1)
    assert not (project / "one").exists()
    save(archive("weights"))
    assert cli("download", "one")[:2] == (0, "one/model.tar.gz\n")
    assert cli("download", "one", "--extract", *JSON).json["files"] == ["one/weights"]
    (project / "one" / "weights").write_text("mine")
    assert cli("download", "one", "--extract").code == 2
    assert (project / "one" / "weights").read_text() == "mine"


@pytest.mark.parametrize("flags", [[], ["--extract"]])
@pytest.mark.parametrize("place", [20, 50_000, -6])
def test_one_flipped_bit_is_an_error_that_leaves_no_file(cli, save, project, flags, place):
    body = bytearray(archive("a", "b"))
    body[place] ^= 1
    save(bytes(body))
    ran = cli("download", "one", *flags)
    assert (ran.code, "is damaged" in ran.err) == (2, True)
    assert not (project / "one").exists()


@pytest.mark.parametrize(
    "body",
    [b"not an archive", archive("a", "b")[:70_000], archive("a", "../../../outside")],
    ids=["text", "cut short", "leads outside"],
)
def test_a_bad_archive_is_an_error_that_leaves_no_file(cli, save, project, body):
    save(body)
    ran = cli("download", "one", "--extract")
    assert (ran.code, "cannot be unpacked" in ran.err) == (2, True)
    assert [*project.glob("one"), *project.parent.rglob("outside")] == []


@pytest.mark.skipif(os.name != "posix", reason="Local jobs need Linux or macOS.")
def test_the_same_commands_serve_a_local_job_without_aws(cli, aws, project):
    cli("init", "new")
    ran = cli("run", "new/job.yaml", *JSON)
    name = ran.json["name"]
    assert (ran.code, list(ran.json["metrics"])) == (0, ["loss"])
    assert "Completed" in cli("status", name).out
    assert "epoch=5" in cli("logs", name).out
    assert cli("stop", name, *JSON).json["status"] == "Completed"
    assert [(job["name"], job["where"]) for job in cli("list", "--local", *JSON).json] == [
        (name, "local")
    ]
    assert cli("download", name, "model", "--extract").out == "model/model.json\n"
    (project / "train.py").write_text("raise SystemExit(1)")
    assert cli(*RUN, "--local", "--set", "output_path=").code == 3
    taken = cli(*RUN, "--local", "--set", "output_path=")
    assert (taken.code, "exists already" in taken.err) == (2, True)
    assert operations(aws) == []


@pytest.mark.parametrize("command", ["check", "plan", "run"])
def test_a_misspelled_job_file_gets_its_nearest(cli, project, command):
    (project / "job.yaml").touch()
    ran = cli(command, "jbo.yaml")
    assert (ran.code, "Did you mean job.yaml?" in ran.err) == (2, True)
