"""Train the XGBoost example, on this machine or on SageMaker."""

import argparse
from pathlib import Path

from estimators.inputs import TrainingInput
from estimators.xgboost import XGBoost

HERE = Path(__file__).resolve().parent


def make_estimator(
    instance_type: str = "local", instance_count: int = 1, role: str | None = None
) -> XGBoost:
    return XGBoost(
        entry_point="train.py",
        source_dir=HERE / "src",
        framework_version="3.0-5",
        instance_type=instance_type,
        instance_count=instance_count,
        role=role,
        hyperparameters={"rounds": 20, "max-depth": 8},
        # For guards, curves and local jobs. SageMaker has its own, so these are not sent.
        metric_definitions=[
            {"Name": "validation:loss", "Regex": r"validation-mlogloss:([-+0-9.eE]+)"},
            {"Name": "validation:error", "Regex": r"validation-merror:([-+0-9.eE]+)"},
        ],
        max_run=1800,
    )


def channels(data: str) -> dict[str, TrainingInput]:
    return {
        # Each host gets some of the files, so there must be at least as many files as hosts.
        "train": TrainingInput(f"{data}/train/", distribution="ShardedByS3Key"),
        "validation": TrainingInput(f"{data}/validation/"),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instance-type", default="local")
    parser.add_argument("--instance-count", type=int, default=1)
    parser.add_argument("--role", help="the execution role, for SageMaker")
    parser.add_argument("--data", default=f"file://{HERE.parent}/data", help="file:// or s3://")
    args = parser.parse_args()

    estimator = make_estimator(args.instance_type, args.instance_count, args.role)
    estimator.fit(channels(args.data))
    print(estimator.model_data)
