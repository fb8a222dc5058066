"""The package works from a wheel, outside the checkout, against a server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import boto3
import pytest

from tests.support.launching import ROLE, files_in, write

CHECKOUT = Path(__file__).resolve().parents[2]
LAUNCH = f"""
import estimators
from estimators.pytorch import PyTorch

estimator = PyTorch(
    entry_point="train.py",
    source_dir="src",
    role="{ROLE}",
    framework_version="2.6",
    instance_type="ml.p4d.24xlarge",
    instance_count=2,
    distribution={{"torch_distributed": {{"enabled": True}}}},
    checkpoint_s3_uri="s3://data-bucket/checkpoints",
    hyperparameters={{"epochs": 3}},
    sagemaker_session=estimators.Session(poll_seconds=0.01),
)
print(estimators.__file__)
print(estimator.plan().debugger.reason)
estimator.fit("s3://data-bucket/train", job_name="from-the-wheel")
"""


def python(*arguments, cwd, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package_files(folder):
    paths = (folder / "estimators").rglob("*")
    return {p.relative_to(folder) for p in paths if p.is_file() and "__pycache__" not in p.parts}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder with a copy of the checkout in `copy`, and its wheel installed in `site`."""
    work = tmp_path_factory.mktemp("wheel")
    built = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(CHECKOUT / "src", work / "copy" / "src", ignore=built)
    for name in ("LICENSE", "README.md", "pyproject.toml", "setup.cfg"):
        shutil.copy(CHECKOUT / name, work / "copy")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", "copy", cwd=work)
    (wheel,) = (work / "dist").iterdir()
    offline = ("--no-index", "--no-deps", "--no-compile", "--disable-pip-version-check")
    python("-m", "pip", "install", *offline, "--target", "site", wheel, cwd=work)
    return work


def test_the_wheel_holds_every_file_of_the_package(work):
    installed = package_files(work / "site")
    assert installed == package_files(work / "copy" / "src")
    assert Path("estimators/py.typed") in installed
    assert Path("estimators/_core/images/data/pytorch.json") in installed


def test_a_two_node_gpu_job_is_launched_from_the_wheel(work, moto_server, project):
    write(project, {"src/model/net.py": "net", "src/.git/HEAD": "ref"})

    printed = python(
        "-c", LAUNCH, cwd=project, PYTHONPATH=str(work / "site"), AWS_ENDPOINT_URL=moto_server
    )

    imported, reason = printed.splitlines()[:2]
    assert Path(imported).is_relative_to(work / "site")
    assert reason == "distributed-checkpoints"
    sagemaker = boto3.client("sagemaker", endpoint_url=moto_server)
    job = sagemaker.describe_training_job(TrainingJobName="from-the-wheel")
    assert job["ResourceConfig"]["InstanceCount"] == 2
    assert job["AlgorithmSpecification"]["TrainingImage"].endswith("training:2.6-gpu-py312")
    assert not job.get("DebugHookConfig")
    settings = {key: json.loads(value) for key, value in job["HyperParameters"].items()}
    assert (settings["sagemaker_torch_distributed_enabled"], settings["epochs"]) == (True, 3)
    bucket, key = settings["sagemaker_submit_directory"].removeprefix("s3://").split("/", 1)
    archive = boto3.client("s3", endpoint_url=moto_server).get_object(Bucket=bucket, Key=key)
    assert files_in(archive["Body"].read()) == {
        "model/net.py": b"net",
        "train.py": b"print('training')\n",
        "train.sh": b"echo training\n",
    }
