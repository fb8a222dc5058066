"""What holds for a job wherever it runs. SageMaker is played by the fake."""

from datetime import datetime
from pathlib import Path

import pytest
from botocore.validate import validate_parameters

from estimators._core.kinds import TRAINING_JOB
from estimators.exceptions import AWSError, NoJobError, UnexpectedStatusException
from estimators.local import LocalSession
from estimators.pytorch import PyTorch
from tests.support.local import ended, printed

TAGS = [{"Key": "team", "Value": "vision"}]


@pytest.fixture(params=["sagemaker", "local"])
def session(request, aws, project, tmp_path, monkeypatch):
    monkeypatch.setenv("ESTIMATORS_HOME", str(tmp_path / "home"))
    return LocalSession() if request.param == "local" else aws.session()


@pytest.fixture
def job(session, aws):
    """Makes an estimator whose job prints lines, and then ends, fails or hangs."""

    def make(lines=(), fail=None, hang=False, **options):
        script = [f"print({line!r})" for line in lines]
        script += [f"raise RuntimeError({fail!r})"] * bool(fail)
        script += ["import time; time.sleep(120)"] * hang
        Path("train.py").write_text("\n".join(script))
        hosts = [f"algo-{n + 1}" for n in range(options.get("instance_count", 1))]
        logs = {host: list(lines) for host in hosts}
        aws.next_job(logs=logs, fail=fail, polls=None if hang else 1)
        return PyTorch(
            "train.py",
            "2.6",
            role=aws.role,
            instance_type="ml.m5.large",
            sagemaker_session=session,
            **options,
        )

    return make


def test_a_completed_job_is_described_in_the_services_shape(job, aws):
    metrics = [{"Name": "loss", "Regex": r"loss=(\S+)"}]
    estimator = job(["loss=0.5", "loss=0.25"], metric_definitions=metrics, tags=TAGS)
    estimator.fit(job_name="done")
    found = estimator.latest_training_job.describe()
    found.pop("ResponseMetadata", None)
    model = aws.session().sagemaker_client.meta.service_model
    shape = model.operation_model("DescribeTrainingJob").output_shape
    assert set(found) <= set(shape.members)
    for member in set(found) - {"TrainingJobArn"}:
        if shape.members[member].type_name == "structure":
            validate_parameters(found[member], shape.members[member])
    assert (found["TrainingJobStatus"], found["SecondaryStatus"]) == ("Completed", "Completed")
    phases = [phase["Status"] for phase in found["SecondaryStatusTransitions"]]
    assert phases == ["Starting", "Downloading", "Training", "Uploading", "Completed"]
    times = [found[name] for name in ("CreationTime", "TrainingStartTime", "TrainingEndTime")]
    assert times == sorted(times)
    assert all(isinstance(time, datetime) and time.tzinfo for time in times)
    assert [(m["MetricName"], m["Value"]) for m in found["FinalMetricDataList"]] == [("loss", 0.25)]
    assert estimator.model_data.endswith("/done/output/model.tar.gz")


def test_every_hosts_lines_are_printed_once_and_in_order(job, capsys):
    job(["one", "two"], instance_count=2).fit()
    lines = capsys.readouterr().out.splitlines()
    for host in ("[algo-1]", "[algo-2]"):
        assert [line for line in lines if line.startswith(host)] == [f"{host} one", f"{host} two"]


def test_a_failed_job_raises_with_its_reason(job):
    estimator = job(fail="no labels")
    with pytest.raises(UnexpectedStatusException, match="no labels") as caught:
        estimator.fit()
    assert caught.value.actual_status == "Failed"
    assert "no labels" in ended(estimator)["FailureReason"]


def test_a_stopped_job_raises_only_when_strict(job, session):
    estimator = job(["ready"], hang=True, strict=True)
    estimator.fit(wait=False)
    estimator.latest_training_job.stop()
    name = estimator.latest_training_job.name
    assert session.wait_for_job(name)["TrainingJobStatus"] == "Stopped"
    with pytest.raises(UnexpectedStatusException, match="stop was requested"):
        estimator.logs()


def test_stopping_an_ended_job_changes_nothing(job):
    estimator = job()
    estimator.fit()
    estimator.latest_training_job.stop()
    assert ended(estimator)["TrainingJobStatus"] == "Completed"


def test_attach_gives_back_settings_tags_and_logs(job, session):
    estimator = job(["hello"], hyperparameters={"lr": 0.1}, tags=TAGS, max_run=600)
    estimator.fit(job_name="first")
    attached = PyTorch.attach("first", session)
    assert (attached.hyperparameters()["lr"], attached.max_run, attached.tags) == ("0.1", 600, TAGS)
    assert attached.model_data == estimator.model_data
    assert printed(attached, "hel") == "lo"


def test_a_name_is_taken_once(job):
    estimator = job()
    estimator.fit(job_name="once")
    with pytest.raises(AWSError) as caught:
        estimator.fit(job_name="once")
    assert caught.value.response["Error"]["Code"] == "ResourceInUse"


def test_jobs_are_listed_newest_first(job, session):
    for name in ("run-b", "run-a", "other"):
        job().fit(job_name=name)

    def listed(limit, contains):
        found = session._backend.newest(TRAINING_JOB, limit, contains)
        return [(entry["TrainingJobName"], entry["TrainingJobStatus"]) for entry in found]

    assert listed(5, "run") == [("run-a", "Completed"), ("run-b", "Completed")]
    assert listed(1, "") == [("other", "Completed")]


def test_a_missing_job_is_said_to_be_missing(session):
    for call in (session.describe_training_job, session.stop_training_job, session.logs_for_job):
        with pytest.raises(NoJobError, match="nothing"):
            call("nothing")
