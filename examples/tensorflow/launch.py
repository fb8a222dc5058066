"""Train the TensorFlow example, on this machine or on SageMaker."""

import argparse
from pathlib import Path

from estimators.tensorflow import TensorFlow

HERE = Path(__file__).resolve().parent


def make_estimator(
    instance_type: str = "local", instance_count: int = 1, role: str | None = None
) -> TensorFlow:
    return TensorFlow(
        entry_point="train.py",
        source_dir=HERE / "src",
        framework_version="2.19",
        instance_type=instance_type,
        instance_count=instance_count,
        role=role,
        distribution={"multi_worker_mirrored_strategy": {"enabled": True}},
        model_dir=False,  # or the script is given a --model_dir that it has no use for
        hyperparameters={"epochs": 10, "learning-rate": 0.01},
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
    args = parser.parse_args()

    estimator = make_estimator(args.instance_type, args.instance_count, args.role)
    estimator.fit(channels(args.data))
    print(estimator.model_data)
