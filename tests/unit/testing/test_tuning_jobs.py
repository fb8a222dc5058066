"""The fake's tuning jobs, as boto3 sees them."""

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.support.launching import generic
from tests.support.tuning import launched, tuner_of


def trials(name, **query):
    listed = boto3.client("sagemaker").list_training_jobs_for_hyper_parameter_tuning_job
    return listed(HyperParameterTuningJobName=name, **query)["TrainingJobSummaries"]


def test_trials_are_training_jobs_and_no_more_run_at_once_than_allowed(aws):
    tuner = tuner_of(generic(aws, hyperparameters={"n": 1}), max_jobs=5, max_parallel_jobs=2)
    launched(aws, tuner, job_name="search")
    at_once = set()
    while (job := tuner.describe())["HyperParameterTuningJobStatus"] == "InProgress":
        at_once.add(job["TrainingJobStatusCounters"]["InProgress"])

    assert at_once == {1, 2}
    best = trials("search", SortBy="FinalObjectiveMetricValue", SortOrder="Descending")[0]
    assert best == job["BestTrainingJob"]
    trial = aws.session().describe_training_job(best["TrainingJobName"])
    assert trial["HyperParameters"] == {
        "n": "1",
        "_tuning_objective_metric": "loss",
        **best["TunedHyperParameters"],
    }
    assert trial["TuningJobArn"] == job["HyperParameterTuningJobArn"]
    assert aws.requests == []


def test_a_scripted_trial_that_prints_no_objective_has_none(aws):
    aws.next_job(logs=["nothing"])
    aws.next_job(fail="broken")
    tuner_of(generic(aws), max_jobs=3).fit(job_name="search")
    assert [one["ObjectiveStatus"] for one in trials("search")] == ["Failed", "Failed", "Succeeded"]
    assert [one["FailureReason"] for one in trials("search", StatusEquals="Failed")] == ["broken"]


def test_jobs_are_listed_and_their_names_are_unique_in_a_region(aws):
    tuner_of(generic(aws)).fit(job_name="ended")
    request = launched(aws, tuner_of(generic(aws)), job_name="running")
    client = boto3.client("sagemaker")

    def listed(**query):
        found = client.list_hyper_parameter_tuning_jobs(**query)["HyperParameterTuningJobSummaries"]
        return [job["HyperParameterTuningJobName"] for job in found]

    boto3.client("sagemaker", "eu-west-1").create_hyper_parameter_tuning_job(**request)
    assert listed() == ["ended", "running"]
    assert listed(StatusEquals="Completed") == listed(NameContains="end") == ["ended"]
    with pytest.raises(client.exceptions.ResourceInUse):
        client.create_hyper_parameter_tuning_job(**request)
    with pytest.raises(ClientError, match="status Completed"):
        client.stop_hyper_parameter_tuning_job(HyperParameterTuningJobName="ended")
