"""Train a model on this machine, then see the same API at work on a GPU cluster.

It needs no AWS account, makes no AWS call and leaves no file behind.
"""

import os
import runpy
import sys
import tempfile
from pathlib import Path

import make_data

from estimators.testing import FakeSageMaker

HERE = Path(__file__).resolve().parent
ROLE = "arn:aws:iam::123456789012:role/SageMakerRole"
DATA = "s3://example-bucket/spirals"
GPUS = "ml.g5.12xlarge"

xgboost = runpy.run_path(str(HERE / "xgboost" / "launch.py"))
pytorch = runpy.run_path(str(HERE / "pytorch" / "launch.py"))


def set_settings_aside(scratch: Path) -> None:
    """Hide your credentials, defaults files and local jobs from this process and its children."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "SAGEMAKER_", "ESTIMATORS_")):
            del os.environ[name]
    (scratch / "config.yaml").write_text("SchemaVersion: '1.0'\n")
    os.environ.update(
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        SAGEMAKER_ADMIN_CONFIG_OVERRIDE=str(scratch / "config.yaml"),
        SAGEMAKER_USER_CONFIG_OVERRIDE=str(scratch / "config.yaml"),
        ESTIMATORS_HOME=str(scratch),
    )


def train_here(data: Path) -> None:
    print("== 1. Train examples/xgboost on this machine. This is real training.\n")
    make_data.write(data)
    estimator = xgboost["make_estimator"]("local")
    estimator.fit(xgboost["channels"](f"file://{data}"))


def plan_for_gpus() -> str:
    print(f"\n== 2. Plan the same job for 2 x {GPUS}. Nothing is sent.\n")
    estimator = xgboost["make_estimator"](GPUS, 2, ROLE)
    plan = estimator.plan(xgboost["channels"](DATA))
    print(plan)
    return str(plan.debugger)


def launch_on_a_stand_in() -> str:
    print(f"\n== 3. Launch examples/pytorch on 2 x {GPUS}, with checkpoints, against a STAND-IN.")
    print("FakeSageMaker takes the upload and the request inside this process. No script runs,")
    print("and the statuses, billed time and model address that it reports are simulated.\n")
    with FakeSageMaker() as fake:
        s3 = fake.session().s3_client
        s3.create_bucket(Bucket="example-bucket")
        for channel in make_data.FILES:
            s3.put_object(Bucket="example-bucket", Key=f"spirals/{channel}/part-0.csv", Body=b"")
        estimator = pytorch["make_estimator"](GPUS, 2, fake.role, f"{DATA}/checkpoints")
        estimator.sagemaker_session = fake.session()
        decision = estimator.plan(pytorch["channels"](DATA)).debugger
        estimator.fit(pytorch["channels"](DATA))
        print("\nThe stand-in received:")
        for member in ("ResourceConfig", "CheckpointConfig", "DebugHookConfig"):
            print(f"  {member:<18}{fake.requests[0].get(member, 'not sent')}")
    return str(decision)


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)  # in step with the progress lines on stderr
    with tempfile.TemporaryDirectory() as scratch:
        set_settings_aside(Path(scratch))
        train_here(Path(scratch, "data"))
        planned, launched = plan_for_gpus(), launch_on_a_stand_in()
    print("\n== The debugger decisions, which docs/debugger.md explains\n")
    print(f"XGBoost on two nodes:                   {planned}")
    print(f"PyTorch on two nodes with checkpoints:  {launched}")
    print(
        "\nThe model was in a temporary folder. examples/README.md shows how to train and keep one."
    )


if __name__ == "__main__":
    main()
