"""A subclass may make any option a property."""

import pytest

from estimators.estimator._options import attribute_of
from estimators.pytorch import PyTorch
from estimators.tensorflow import TensorFlow
from estimators.xgboost import XGBoost
from tests.support.launching import BUCKET, IMAGE, only_finding, pytorch

pytestmark = pytest.mark.usefixtures("project")


def with_properties(cls):
    """Return a subclass that keeps all its options in one dict, which shallow copies share."""

    def kept(name):
        return property(
            lambda self: self.config[name],
            lambda self, value: vars(self).setdefault("config", {}).update({name: value}),
        )

    names = map(attribute_of, cls._accepted)
    return type("Kept", (cls,), {name: kept(name) for name in names if name[0] != "_"})


@pytest.mark.parametrize(
    ("cls", "version"), [(PyTorch, "2.6"), (TensorFlow, "2.19"), (XGBoost, "1.7-1")]
)
def test_properties_give_the_same_jobs_as_attributes(aws, cls, version):
    sent = []
    for number, kind in enumerate((cls, with_properties(cls))):
        estimator = pytorch(aws, kind, framework_version=version, max_run="60", tags={"a": "b"})
        estimator.fit(wait=False, job_name=f"job-{number}")
        shown = estimator.output_path, bool(estimator.debugger_hook_config)
        estimator.output_path = "s3://data-bucket/new"
        estimator.profiler_config.system_monitor_interval_millis = 1000
        plan = estimator.plan(job_name="next")
        sent.append((shown, plan.request, plan.findings, plan.debugger))
    assert sent[0] == sent[1]
    assert sent[1][0][0] == f"s3://{BUCKET}/"
    assert sent[1][1]["ProfilerConfig"]["S3OutputPath"] == "s3://data-bucket/new"


def test_a_plan_changes_nothing_behind_a_property_and_reports_a_bad_value_each_time():
    estimator = pytorch(cls=with_properties(PyTorch), max_run="a day")
    before = dict(estimator.config)
    assert [only_finding(estimator).option for _ in range(2)] == ["max_run", "max_run"]
    assert estimator.config == before


def test_a_computed_option_is_read_afresh_for_each_job(aws):
    class ByExperiment(PyTorch):
        experiment = "a"

        @property
        def output_path(self):
            return f"s3://data-bucket/{self.experiment}"

    estimator = pytorch(aws, ByExperiment)
    for estimator.experiment in ("b", "c"):
        estimator.fit(wait=False)
    paths = [request["DebugHookConfig"]["S3OutputPath"] for request in aws.requests]
    assert paths == ["s3://data-bucket/b", "s3://data-bucket/c"]


def test_a_hook_may_change_what_a_property_reads():
    class Late(with_properties(XGBoost)):
        def _prepare_for_training(self, job_name=None):
            self.image_uri = IMAGE
            super()._prepare_for_training(job_name)

    request = pytorch(cls=Late, framework_version="1.7-1").plan().request
    assert request["AlgorithmSpecification"]["TrainingImage"] == IMAGE


def test_an_edit_to_the_hook_after_preparing_by_hand_is_sent():
    estimator = pytorch()
    estimator._prepare_for_training()
    estimator.debugger_hook_config.hook_parameters = {"save_interval": "5"}
    estimator.output_path = "s3://data-bucket/new"
    hook = estimator.plan().request["DebugHookConfig"]
    assert hook["HookParameters"] == {"save_interval": "5"}
    assert hook["S3OutputPath"] == "s3://data-bucket/new"
