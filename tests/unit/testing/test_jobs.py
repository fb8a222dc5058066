import boto3
import pytest
from botocore.exceptions import ClientError, ParamValidationError

from estimators.exceptions import OptionError
from tests.support.requests import least_job

GROUP = {"logGroupName": "/aws/sagemaker/TrainingJobs"}


@pytest.fixture
def client(sagemaker_mock):
    return sagemaker_mock.session().sagemaker_client


@pytest.fixture
def logs(sagemaker_mock):
    return sagemaker_mock.session().boto_session.client("logs")


def create(client, name="job", **members):
    return client.create_training_job(**least_job(name, **members))["TrainingJobArn"]


def describe(client, times=1, name="job"):
    return [client.describe_training_job(TrainingJobName=name) for _ in range(times)]


def texts(reply):
    return [event["message"] for event in reply["events"]]


@pytest.mark.parametrize(
    ("script", "statuses", "end"),
    [
        ({}, "Starting Downloading Training Uploading Completed Completed", "Completed"),
        ({"fail": "x", "polls": 2}, "Starting Downloading Training Training Uploading", None),
        ({"fail": "CapacityError", "during": "Starting"}, "Starting Failed", "Failed"),
        (
            {"stop": "MaxRuntimeExceeded"},
            "Starting Downloading Training Stopping MaxRuntimeExceeded",
            "Stopped",
        ),
        ({"polls": None}, "Starting Downloading" + " Training" * 9, None),
    ],
)
def test_a_job_takes_a_step_per_description(sagemaker_mock, client, script, statuses, end):
    sagemaker_mock.next_job(**script)
    create(client)
    seen = describe(client, len(statuses.split()))
    assert [d["SecondaryStatus"] for d in seen] == statuses.split()
    assert seen[-1]["TrainingJobStatus"] == (end or "InProgress")


def test_the_last_description_echoes_the_request_and_adds_results(sagemaker_mock, client):
    sagemaker_mock.next_job("loss=3\nloss=0.5", rules={"r": "IssuesFound"}, seconds=200)
    metrics = [{"Name": "loss", "Regex": r"loss=(\S+)"}, {"Name": "bad", "Regex": "("}]
    members = {
        "Environment": {"A": "1"},
        "EnableManagedSpotTraining": True,
        "AlgorithmSpecification": {"TrainingInputMode": "File", "MetricDefinitions": metrics},
        "DebugRuleConfigurations": [{"RuleConfigurationName": "r", "RuleEvaluatorImage": "i"}],
    }
    job_arn = create(client, Tags=[{"Key": "k", "Value": "v"}], **members)
    first, *_, last = describe(client, 5)
    assert {name: last[name] for name in members} == members
    assert [(m["MetricName"], m["Value"]) for m in last["FinalMetricDataList"]] == [("loss", 0.5)]
    assert (last["TrainingTimeInSeconds"], last["BillableTimeInSeconds"]) == (200, 60)
    assert last["ModelArtifacts"]["S3ModelArtifacts"] == "s3://bkt/job/output/model.tar.gz"
    rules = [d["DebugRuleEvaluationStatuses"][0]["RuleEvaluationStatus"] for d in (first, last)]
    assert rules == ["InProgress", "IssuesFound"]
    shape = client.meta.service_model.operation_model("DescribeTrainingJob").output_shape
    assert set(last) - set(shape.members) == {"ResponseMetadata"}
    assert client.list_tags(ResourceArn=job_arn)["Tags"] == [{"Key": "k", "Value": "v"}]
    assert sagemaker_mock.requests[0]["Tags"] == [{"Key": "k", "Value": "v"}]


@pytest.mark.new_botocore
def test_update_stop_and_delete(sagemaker_mock, client):
    create(client, ProfilerConfig={"S3OutputPath": "s3://p"})
    client.update_training_job(TrainingJobName="job", ProfilerConfig={"DisableProfiler": True})
    client.stop_training_job(TrainingJobName="job")
    seen = describe(client, 2)
    assert [d["TrainingJobStatus"] for d in seen] == ["Stopping", "Stopped"]
    assert seen[0]["ProfilerConfig"] == {"S3OutputPath": "s3://p", "DisableProfiler": True}
    assert sagemaker_mock.requests[0]["ProfilerConfig"] == {"S3OutputPath": "s3://p"}
    with pytest.raises(ClientError, match="in status Stopped"):
        client.stop_training_job(TrainingJobName="job")
    client.delete_training_job(TrainingJobName="job")
    with pytest.raises(ClientError, match=r"ValidationException.*Requested resource not found"):
        describe(client)


def test_names_are_unique_per_region_and_botocore_still_validates(sagemaker_mock, client):
    create(client)
    with pytest.raises(client.exceptions.ResourceInUse):
        create(client)
    assert create(boto3.client("sagemaker", "cn-north-1")).startswith("arn:aws-cn:")
    with pytest.raises(ParamValidationError):
        create(client, "other", Typo=1)
    assert len(sagemaker_mock.requests) == 3


def test_the_status_filter_applies_after_the_page_is_cut(client):
    for name in "abc":
        create(client, name)
    describe(client, 5, "c")
    pages = client.get_paginator("list_training_jobs").paginate(
        StatusEquals="Completed", CreationTimeAfter="2020-01-01", MaxResults=2
    )
    assert [[j["TrainingJobName"] for j in p["TrainingJobSummaries"]] for p in pages] == [[], ["c"]]


def test_lines_appear_over_time_and_by_job(sagemaker_mock, client, logs):
    sagemaker_mock.next_job({"algo-1": ["a", "c"], "algo-2": ["b", "d"]}, polls=2)
    sagemaker_mock.next_job(["other"])
    create(client)
    create(client, "job-2")
    with pytest.raises(logs.exceptions.ResourceNotFoundException):
        logs.describe_log_streams(**GROUP)
    describe(client, 3, "job-2")
    describe(client, 3)
    ours = {**GROUP, "logStreamNamePrefix": "job/"}
    assert texts(logs.filter_log_events(**ours)) == ["a", "b"]
    describe(client)
    pages = logs.get_paginator("filter_log_events").paginate(**ours, limit=3)
    assert [texts(page) for page in pages] == [["a", "b", "c"], ["d"]]


@pytest.mark.new_botocore
def test_streams_come_fifty_to_a_page(client, logs):
    create(client, ResourceConfig={"InstanceCount": 51})
    describe(client, 3)
    pages = logs.get_paginator("describe_log_streams").paginate(**GROUP)
    assert [len(page["logStreams"]) for page in pages] == [50, 1]


def test_a_stream_ends_on_the_same_token_and_never_repeats_a_line(logs):
    stream = {**GROUP, "logStreamName": "job/algo-1-1"}
    logs.create_log_group(**GROUP)
    logs.create_log_stream(**stream)
    logs.put_log_events(**stream, logEvents=[{"timestamp": t, "message": str(t)} for t in (2, 3)])
    assert texts(logs.get_log_events(**stream, limit=1)) == ["3"]
    assert texts(logs.get_log_events(**stream, endTime=3)) == ["2"]
    token = logs.get_log_events(**stream, startFromHead=True)["nextForwardToken"]
    logs.put_log_events(**stream, logEvents=[{"timestamp": 1, "message": "late"}])
    reply = logs.get_log_events(**stream, startFromHead=True, nextToken=token)
    assert (texts(reply), reply["nextForwardToken"]) == ([], token)
    assert texts(logs.filter_log_events(**GROUP, endTime=2)) == ["late", "2"]


@pytest.mark.parametrize(
    "script", [{"stop": "Timeout"}, {"polls": 0}, {"during": "Starting"}, {"fail": True}]
)
def test_an_impossible_script_is_refused(sagemaker_mock, script):
    with pytest.raises(OptionError, match=f"^{next(iter(script))}:"):
        sagemaker_mock.next_job(**script)
