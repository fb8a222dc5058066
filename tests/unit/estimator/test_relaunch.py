import copy

import pytest

from estimators.pytorch import PyTorch
from tests.support.launching import pytorch

pytestmark = pytest.mark.usefixtures("project")


def launched(aws):
    estimator = pytorch(aws, output_path="s3://data-bucket/old")
    estimator.fit(wait=False, job_name="first")
    return estimator


def attached(aws):
    launched(aws)
    return PyTorch.attach("first", aws.session())


def test_a_deep_copy_of_a_launched_estimator_has_its_job_and_its_own_options(aws):
    estimator = launched(aws)
    other = copy.deepcopy(estimator)
    assert other.latest_training_job.describe()["TrainingJobName"] == "first"
    other.set_hyperparameters(epochs=2)
    other.fit(wait=False)
    assert aws.requests[1]["HyperParameters"]["epochs"] == "2"
    assert ("epochs" in estimator.hyperparameters(), len(estimator.jobs)) == (False, 1)


@pytest.mark.parametrize("make", [launched, attached])
def test_edits_to_the_hook_and_profiler_reach_every_later_job(aws, make):
    estimator = make(aws)
    estimator.debugger_hook_config.hook_parameters = {"save_interval": "5"}
    estimator.profiler_config.system_monitor_interval_millis = 1000
    estimator.profiler_config.s3_output_path = "s3://data-bucket/profile"
    for path in ("s3://data-bucket/new", "s3://data-bucket/newer"):
        estimator.output_path = path
        estimator.fit(wait=False)
        hook, profiler = aws.requests[-1]["DebugHookConfig"], aws.requests[-1]["ProfilerConfig"]
        assert (hook["HookParameters"], hook["S3OutputPath"]) == ({"save_interval": "5"}, path)
        assert profiler["ProfilingIntervalInMilliseconds"] == 1000
        assert profiler["S3OutputPath"] == "s3://data-bucket/profile"


def test_an_attached_jobs_hook_and_profiler_move_with_output_path(aws):
    estimator = attached(aws)
    estimator.output_path = "s3://data-bucket/new"
    assert estimator.latest_job_debugger_artifacts_path().startswith("s3://data-bucket/old/")
    request = estimator.plan().request
    assert request["DebugHookConfig"]["S3OutputPath"] == "s3://data-bucket/new"
    assert request["ProfilerConfig"]["S3OutputPath"] == "s3://data-bucket/new"
