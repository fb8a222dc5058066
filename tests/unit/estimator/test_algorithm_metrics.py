"""SageMaker defines the metrics of its own algorithms, and refuses to be given others."""

import pytest

from estimators import guards, image_uris
from estimators.estimator import Estimator
from estimators.exceptions import GuardError
from estimators.sklearn import SKLearn
from estimators.tuner import HyperparameterTuner
from estimators.xgboost import XGBoost
from tests.support.launching import IMAGE, codes, generic, pytorch
from tests.support.tuning import METRICS, launched, refusal, tuner_of

pytestmark = [
    pytest.mark.usefixtures("project"),
    pytest.mark.filterwarnings("error::estimators.exceptions.EstimatorsWarning"),
]
DATA = "s3://data-bucket/train"
SCORE = [{"Name": "score", "Regex": r"we got (\S+)"}]


def scripted(aws, **options):
    return pytorch(aws, XGBoost, framework_version="1.7-1", instance_type="ml.m5.large", **options)


def algorithm(aws, name="linear-learner", **options):
    return generic(aws, image_uri=image_uris.retrieve(name, "us-east-1"), **options)


def overridden(aws, metric_definitions, **options):
    overrides = {"AlgorithmSpecification": {"MetricDefinitions": metric_definitions}}
    return scripted(aws, request_overrides=overrides, **options)


@pytest.mark.parametrize("make", [scripted, algorithm, overridden])
def test_they_are_noted_and_not_sent_and_a_guard_still_reads_them(aws, make):
    estimator = make(aws, metric_definitions=SCORE, guards=[guards.MustReach("score", 0.9)])
    assert [(f.code, f.severity) for f in estimator.plan(DATA).findings] == [("VAL007", "note")]
    aws.next_job(logs=["we got 0.25"])
    with pytest.raises(GuardError, match=r"reached only 0\.25"):
        estimator.fit(DATA)
    assert "MetricDefinitions" not in aws.requests[0]["AlgorithmSpecification"]


def test_other_images_and_local_jobs_get_them(aws):
    own_image = {"AlgorithmSpecification": {"TrainingImage": IMAGE}}
    for estimator in (
        pytorch(aws, SKLearn, framework_version="1.2-1", instance_type="ml.m5.large"),
        scripted(aws, image_uri=IMAGE.replace("train", "sagemaker-xgboost")),
        scripted(aws, request_overrides=own_image),
        XGBoost("train.py", "1.7-1", instance_type="local"),
    ):
        estimator.metric_definitions = SCORE
        assert estimator.plan().request["AlgorithmSpecification"]["MetricDefinitions"] == SCORE
        assert "VAL007" not in codes(estimator)


@pytest.mark.parametrize(
    ("metric", "code"), [({"Name": "a", "Regex": "a=(.+"}, "VAL003"), ({"Name": "a"}, "LIM004")]
)
def test_those_that_are_not_sent_are_still_checked(aws, metric, code):
    assert codes(scripted(aws, metric_definitions=[metric])) == [code, "VAL007"]


@pytest.mark.parametrize("make", [scripted, algorithm])
def test_an_attached_job_launches_again_without_the_described_ones(aws, make):
    make(aws).fit(DATA, job_name="first", wait=False)
    attached = Estimator.attach("first", aws.session())
    assert "validation:mse" in [metric["Name"] for metric in attached.metric_definitions]
    attached.fit(DATA, wait=False)
    assert aws.requests[1]["AlgorithmSpecification"] == aws.requests[0]["AlgorithmSpecification"]


def test_an_attached_job_can_be_given_definitions_for_its_guards(aws):
    aws.next_job(logs=["we got 0.25"])
    scripted(aws).fit(job_name="first", wait=False)
    attached = Estimator.attach("first", aws.session())
    attached.metric_definitions, attached.guards = SCORE, [guards.MustReach("score", 0.9)]
    with pytest.raises(GuardError, match=r"reached only 0\.25"):
        attached.logs()


@pytest.mark.parametrize("make", [scripted, algorithm])
@pytest.mark.parametrize("name", ["score", "validation:score"])
@pytest.mark.parametrize("on_the_tuner", [True, False])
def test_an_objective_that_needs_a_definition_is_an_error(aws, make, name, on_the_tuner):
    metrics = [{**SCORE[0], "Name": name}]
    estimator = make(aws, metric_definitions=None if on_the_tuner else metrics)
    metrics = metrics if on_the_tuner else None
    tuner = tuner_of(estimator, objective_metric_name=name, metric_definitions=metrics)
    assert refusal(aws, tuner) == ["TUN008 objective_metric_name"]


@pytest.mark.parametrize(
    ("make", "objective", "regex", "expected"),
    [
        (scripted, "validation:auc", None, []),
        (scripted, "validation:auc", r"validation-auc:(\S+)", ["VAL007"]),
        (scripted, "validation:auc", r"\tvalidation-auc:(\S+)", ["VAL007"]),
        (scripted, "validation:auc", r"AUC is (\S+)", ["TUN009", "VAL007"]),
        (scripted, "auc", None, ["TUN008"]),
        (algorithm, "mse", None, ["TUN006"]),
        (algorithm, "validation:newer_than_this_package", None, []),
    ],
)
def test_findings_about_the_objective(aws, make, objective, regex, expected):
    metrics = regex and [{"Name": objective, "Regex": regex}]
    tuner = tuner_of(make(aws), objective_metric_name=objective, metric_definitions=metrics)
    assert codes(tuner) == expected


def test_a_tuner_of_the_algorithms_own_metric_sends_none_and_nor_does_its_attached_twin(aws):
    estimator = scripted(aws, metric_definitions=SCORE)
    tuner = tuner_of(estimator, objective_metric_name="validation:auc", metric_definitions=METRICS)
    first = launched(aws, tuner, job_name="first")["TrainingJobDefinition"]
    second = launched(aws, HyperparameterTuner.attach("first", aws.session()))
    assert "MetricDefinitions" not in first["AlgorithmSpecification"]
    assert (
        second["TrainingJobDefinition"]["AlgorithmSpecification"] == first["AlgorithmSpecification"]
    )
