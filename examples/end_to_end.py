"""Train, tune, deploy, predict and clean up, with SageMaker's built-in XGBoost.

    python examples/make_data.py
    python examples/end_to_end.py --role arn:aws:iam::123456789012:role/SageMakerRole

This starts billed instances: seven short training jobs and an endpoint.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

from estimators import Session, TrainingInput, get_execution_role, image_uris
from estimators.deserializers import CSVDeserializer
from estimators.estimator import Estimator
from estimators.serializers import CSVSerializer
from estimators.tuner import ContinuousParameter, HyperparameterTuner, IntegerParameter
from estimators.utils import unique_name_from_base

ERROR_RATE = "validation:merror"


def main(session: Session, role: str, data: Path) -> None:
    # Whatever goes wrong, and on Ctrl-C, what has been made so far is stopped or deleted.
    with ExitStack() as clean_up:
        bucket, prefix = session.default_bucket(), unique_name_from_base("spirals")
        objects = session.boto_session.resource("s3").Bucket(bucket).objects
        clean_up.callback(objects.filter(Prefix=f"{prefix}/").delete)
        channels = {
            name: TrainingInput(
                session.upload_data(data / name, bucket, f"{prefix}/{name}"),
                content_type="text/csv",
            )
            for name in ("train", "validation")
        }

        estimator = Estimator(
            image_uris.retrieve("xgboost", session.boto_region_name, "1.7-1"),
            role,
            instance_count=1,
            instance_type="ml.m5.large",
            hyperparameters={
                "objective": "multi:softmax",
                "num_class": 3,
                "num_round": 20,
                "eval_metric": "merror",
            },
            output_path=f"s3://{bucket}/{prefix}/models",
            max_run=1800,
            sagemaker_session=session,
        )
        estimator.fit(channels, wait=False)
        clean_up.callback(estimator.latest_training_job.stop)
        estimator.latest_training_job.wait()

        tuner = HyperparameterTuner(
            estimator,
            ERROR_RATE,
            {"max_depth": IntegerParameter(2, 12), "eta": ContinuousParameter(0.05, 0.8)},
            objective_type="Minimize",
            max_jobs=6,
            max_parallel_jobs=2,
        )
        tuner.fit(channels, wait=False)
        clean_up.callback(tuner.stop_tuning_job)
        tuner.wait()
        print("Best trial:", tuner.best_training_job())

        predictor = tuner.deploy(1, "ml.m5.large", CSVSerializer(), CSVDeserializer())
        clean_up.callback(predictor.delete_endpoint)
        clean_up.callback(predictor.delete_model)

        lines = (data / "validation" / "part-0.csv").read_text().splitlines()[:100]
        rows = [[float(cell) for cell in line.split(",")] for line in lines]
        reply = predictor.predict([row[1:] for row in rows])
        answers = [float(cell) for line in reply for cell in line]
        right = sum(answer == row[0] for answer, row in zip(answers, rows, strict=True))
        print(f"The endpoint got {right} of {len(rows)} rows right.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--role", help="the execution role; by default the one you run under")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "data")
    args = parser.parse_args()
    main(Session(), args.role or get_execution_role(), args.data)
