"""Train the PyTorch example, on this machine or on SageMaker."""

import argparse
from pathlib import Path

from estimators.pytorch import PyTorch

HERE = Path(__file__).resolve().parent


def make_estimator(
    instance_type: str = "local",
    instance_count: int = 1,
    role: str | None = None,
    checkpoints: str | None = None,
) -> PyTorch:
    hyperparameters: dict[str, object] = {"epochs": 10, "learning-rate": 0.01}
    if checkpoints:
        hyperparameters["checkpoint-dir"] = "/opt/ml/checkpoints"  # kept in step with the URI
    return PyTorch(
        entry_point="train.py",
        source_dir=HERE / "src",
        framework_version="2.8",
        instance_type=instance_type,
        instance_count=instance_count,
        role=role,
        distribution={"torch_distributed": {"enabled": True}},
        checkpoint_s3_uri=checkpoints,
        hyperparameters=hyperparameters,
        metric_definitions=[
            {"Name": "validation:loss", "Regex": r"val_loss=([-+0-9.eE]+)"},
            {"Name": "validation:accuracy", "Regex": r"val_accuracy=([-+0-9.eE]+)"},
        ],
        max_run=1800,
    )


def channels(data: str) -> dict[str, str]:
    return {"train": f"{data}/train/", "validation": f"{data}/validation/"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instance-type", default="local")
    parser.add_argument("--instance-count", type=int, default=1)
    parser.add_argument("--role", help="the execution role, for SageMaker")
    parser.add_argument("--data", default=f"file://{HERE.parent}/data", help="file:// or s3://")
    parser.add_argument("--checkpoints", help="file:// or s3://; a job resumes from what is there")
    args = parser.parse_args()

    estimator = make_estimator(args.instance_type, args.instance_count, args.role, args.checkpoints)
    estimator.fit(channels(args.data))
    print(estimator.model_data)
