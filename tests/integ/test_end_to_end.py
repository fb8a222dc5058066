"""examples/end_to_end.py, run as a script against the fake."""

import runpy

import boto3
import pytest

from estimators import Session
from estimators.exceptions import EstimatorsError
from tests.support import examples
from tests.support.launching import BUCKET

pytestmark = pytest.mark.filterwarnings("error::estimators.exceptions.EstimatorsWarning")


@pytest.fixture
def data(tmp_path):
    return examples.write_data(tmp_path / "data")


@pytest.fixture
def run(aws, data, monkeypatch):
    monkeypatch.setitem(Session.__init__.__kwdefaults__, "poll_seconds", 0.001)
    monkeypatch.setattr("sys.argv", ["end_to_end.py", "--role", aws.role, "--data", str(data)])
    return lambda: runpy.run_path(str(examples.EXAMPLES / "end_to_end.py"), run_name="__main__")


def left_behind():
    """Return whatever exists or runs, and so could be billed."""
    client = boto3.client("sagemaker")
    running = {"StatusEquals": "InProgress"}
    return [
        *client.list_endpoints()["Endpoints"],
        *client.list_endpoint_configs()["EndpointConfigs"],
        *client.list_models()["Models"],
        *client.list_training_jobs(**running)["TrainingJobSummaries"],
        *client.list_hyper_parameter_tuning_jobs(**running)["HyperParameterTuningJobSummaries"],
        *boto3.client("s3").list_objects_v2(Bucket=BUCKET).get("Contents", ()),
    ]


def test_the_example_goes_from_training_to_a_prediction_and_leaves_nothing(aws, data, run, capsys):
    rows = [line.split(",") for line in (data / "validation/part-0.csv").read_text().split()[:100]]
    aws.next_prediction("\n".join([row[0] for row in rows[:97]] + ["9"] * 3), "text/csv")

    run()

    steps = ["CreateTrainingJob", "CreateHyperParameterTuningJob", "CreateModel"]
    steps += ["CreateEndpointConfig", "CreateEndpoint", "InvokeEndpoint"]
    calls = [call for call in aws.calls if call.operation in steps]
    assert [call.operation for call in calls] == steps
    training, tuning, model, config, endpoint, invocation = (call.params for call in calls)
    definition = tuning["TrainingJobDefinition"]
    assert definition["StaticHyperParameters"] == training["HyperParameters"]
    assert definition["InputDataConfig"] == training["InputDataConfig"]
    assert tuning["HyperParameterTuningJobConfig"]["HyperParameterTuningJobObjective"] == {
        "Type": "Minimize",
        "MetricName": "validation:merror",
    }
    searched = aws.session().describe_tuning_job(tuning["HyperParameterTuningJobName"])
    assert searched["TrainingJobStatusCounters"]["Completed"] == 6
    best = searched["BestTrainingJob"]["TrainingJobName"]
    (container,) = model.get("Containers") or [model["PrimaryContainer"]]
    assert container["ModelDataUrl"].endswith(f"/models/{best}/output/model.tar.gz")
    assert container["Image"] == training["AlgorithmSpecification"]["TrainingImage"]
    assert config["ProductionVariants"][0]["ModelName"] == model["ModelName"]
    assert endpoint["EndpointName"] == invocation["EndpointName"] == best
    assert invocation["ContentType"] == "text/csv"
    body = invocation["Body"]
    features = [
        line.split(",") for line in (body if isinstance(body, str) else body.decode()).split()
    ]
    assert [list(map(float, row)) for row in features] == [
        list(map(float, row[1:])) for row in rows
    ]
    assert "got 97 of 100 rows right" in capsys.readouterr().out
    assert sum(call.operation == "PutObject" for call in aws.calls) == 5
    assert left_behind() == []


@pytest.mark.parametrize(
    ("operation", "error"),
    [
        ("DescribeTrainingJob", KeyboardInterrupt()),
        ("DescribeHyperParameterTuningJob", KeyboardInterrupt()),
        ("CreateEndpoint", "ResourceLimitExceeded"),
        ("InvokeEndpoint", "ModelError"),
    ],
)
def test_the_example_cleans_up_wherever_it_ends(aws, run, operation, error):
    aws.fail_next(operation, error)
    with pytest.raises((EstimatorsError, KeyboardInterrupt)):
        run()
    assert operation in [call.operation for call in aws.calls]
    assert left_behind() == []
