"""What is wrong with a tuning job is said before any call."""

import warnings

import numpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from estimators import image_uris
from estimators.debugger import Rule, TensorBoardOutputConfig, rule_configs
from estimators.exceptions import CheckError, EstimatorsWarning, OptionError
from estimators.guards import Stall
from estimators.tuner import CategoricalParameter as Choice
from estimators.tuner import ContinuousParameter as Real
from estimators.tuner import (
    HyperbandStrategyConfig,
    HyperparameterTuner,
    InstanceConfig,
    ParameterRange,
    StrategyConfig,
    TuningJobCompletionCriteriaConfig,
    WarmStartConfig,
)
from estimators.tuner import IntegerParameter as Whole
from tests.support.launching import generic, pytorch
from tests.support.tuning import METRICS, launched, refusal, several, tuner_of

RANGES = "hyperparameter_ranges"


def many(count, value="1", prefix="v"):
    return {f"{prefix}{n}": value for n in range(count)}


def hyperband(most, least):
    return {
        "strategy": "Hyperband",
        "strategy_config": StrategyConfig(HyperbandStrategyConfig(most, least)),
    }


def warned(aws, tuner, **arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        launched(aws, tuner, **arguments)
    return [str(w.message).partition(":")[0] for w in caught if w.category is EstimatorsWarning]


@pytest.mark.parametrize(
    ("one", "code"),
    [
        (Real(1, 0), "TUN001"),
        (Real("low", 1), "TUN001"),
        (Real(0, float("inf")), "TUN001"),
        (Real(None, float("nan")), "TUN001"),
        (Whole(0.5, 3), "TUN001"),
        (Real(0, 1, "Logarithmic"), "TUN002"),
        (Whole(-1, 9, "Logarithmic"), "TUN002"),
        (Real(0.5, 1, "ReverseLogarithmic"), "TUN002"),
        (Real(0, 1, "log"), "LIM003"),
        (Choice([]), "LIM001"),
        (Choice(range(31)), "LIM001"),
        (Choice(["a", "b" * 257]), "LIM001"),
    ],
    ids=repr,
)
def test_a_bad_range_is_refused(aws, project, one, code):
    assert refusal(aws, tuner_of(pytorch(aws), {"x": one})) == [f"{code} {RANGES}"]


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({"strategy": "random"}, "LIM003 strategy"),
        ({"objective_type": "min"}, "LIM003 objective_type"),
        ({"early_stopping_type": True}, "LIM004 early_stopping_type"),
        ({"max_jobs": 0}, "LIM001 max_jobs"),
        ({"max_jobs": "5"}, "LIM004 max_jobs"),
        ({"max_parallel_jobs": None}, "LIM004 max_parallel_jobs"),
        ({"max_runtime_in_seconds": 60}, "LIM001 max_runtime_in_seconds"),
        ({"random_seed": -1}, "LIM001 random_seed"),
        ({"base_tuning_job_name": "my_search"}, "LIM002 base_tuning_job_name"),
        ({"tags": {"a,b": "c"}}, "LIM002 tags"),
        ({"estimator_name": "my model"}, "LIM002 estimator_dict"),
        ({"objective_metric_name": "los"}, "TUN003 objective_metric_name"),
        ({"objective_metric_name": None}, "LIM004 objective_metric_name"),
        ({"metric_definitions": None}, "TUN003 objective_metric_name"),
        ({"metric_definitions": [{"Name": "loss", "Regex": "("}]}, "VAL003 metric_definitions"),
        ({"strategy": "Grid"}, f"TUN004 {RANGES}"),
        ({"strategy": "Hyperband"}, "TUN004 strategy_config"),
        (hyperband(1, 30), "TUN004 strategy_config"),
        ({**hyperband(30, 1), "early_stopping_type": "Auto"}, "TUN004 early_stopping_type"),
        (
            {"warm_start_config": WarmStartConfig("TransferLearning", list("abcdef"))},
            "LIM001 warm_start_config",
        ),
        (
            {"completion_criteria_config": TuningJobCompletionCriteriaConfig(2)},
            "LIM001 completion_criteria_config",
        ),
        (
            {"autotune": True, "hyperparameters_to_keep_static": ["n"]},
            "OPT003 hyperparameters_to_keep_static",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_setting_is_refused(aws, settings, found):
    assert refusal(aws, tuner_of(generic(aws), **settings)) == [found]


def test_the_limits_of_a_tuning_job_are_exact(aws):
    def at(name=32, variables=48, ranges=30, values=69):
        estimator = generic(aws, environment=many(variables), hyperparameters=many(values))
        tuned = many(15, Real(0, 1), "r") | many(ranges - 15, Whole(0, 1), "w")
        return tuner_of(estimator, tuned), {"job_name": "n" * name}

    for beyond, option in [
        ({"name": 33}, "job_name"),
        ({"variables": 49}, "environment"),
        ({"ranges": 31, "values": 68}, RANGES),
        ({"values": 70}, "hyperparameters"),  # the service adds one
    ]:
        tuner, arguments = at(**beyond)
        assert refusal(aws, tuner, **arguments) == [f"LIM001 {option}"]
    tuner, arguments = at()
    assert warned(aws, tuner, **arguments) == []


def test_variables_are_counted_across_estimators(aws):
    tuner = several(aws, *(generic(aws, environment=many(25)) for _ in "ab"))
    assert refusal(aws, tuner) == ["LIM001 environment"]


def test_all_errors_come_together_and_name_their_estimator(aws):
    tuner = several(aws, second=generic(aws, instance_type="ml.g5.xlrage"), max_jobs=0)
    with pytest.raises(CheckError, match=r"(?s)max_jobs.*ml.g5.xlarge\? \(In the estimator 'b'"):
        tuner.fit()


def test_the_script_is_held_to_every_value_of_a_range(aws, project):
    (project / "train.py").write_text(
        "import argparse\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--depth', type=int, required=True)\n"
        "parser.add_argument('--kind', choices=['a', 'b'])\nparser.parse_args()\n"
    )
    for ranges in ({"depth": Real(1, 9)}, {"depth": Whole(1, 9), "kind": Choice(list("abc"))}):
        assert warned(aws, tuner_of(pytorch(aws), ranges)) == [f"SCR003 {RANGES}"]
    assert (
        warned(aws, tuner_of(pytorch(aws), {"depth": Whole(1, 9), "kind": Choice(list("ab"))}))
        == []
    )


def test_a_cluster_to_try_is_checked(aws):
    tuner = tuner_of(generic(aws))
    tuner.override_resource_config([InstanceConfig(1, "ml.g5.xlrage")])
    assert refusal(aws, tuner) == ["RES001 instance_configs"]


@pytest.mark.parametrize(
    "options",
    [
        {"rules": [Rule.sagemaker(rule_configs.overfit())]},
        {"debugger_hook_config": True},
        {"tensorboard_output_config": TensorBoardOutputConfig("s3://data-bucket/board")},
        {"guards": [Stall(seconds=600)]},
        {"keep_alive_period_in_seconds": 600},
        {"container_entry_point": ["python"]},
        {"training_repository_access_mode": "Vpc"},
        {"enable_sagemaker_metrics": True},
        {"metric_definitions": [{"Name": "accuracy", "Regex": "a=(.*)"}]},
        {
            "request_overrides": {
                "MlflowConfig": {
                    "MlflowResourceArn": "arn:aws:sagemaker:us-east-1:123456789012:mlflow-app/a"
                }
            }
        },
    ],
    ids=lambda options: next(iter(options)),
)
@pytest.mark.new_botocore
def test_an_option_that_no_trial_gets_is_named(aws, options):
    assert warned(aws, tuner_of(generic(aws, **options))) == [f"TUN005 {next(iter(options))}"]


@pytest.mark.parametrize(
    ("ranges", "settings", "found"),
    [
        ({"x": Real(1, 1)}, {}, f"TUN006 {RANGES}"),
        ({"x": Choice([1, 1, 2])}, {}, f"TUN006 {RANGES}"),
        ({"x": Choice([1, 2]), "y": Whole(1, 3)}, {"max_jobs": 7}, "TUN006 max_jobs"),
        ({"x": Choice([1, 2, 3])}, {"max_jobs": 2, "strategy": "Grid"}, "TUN006 max_jobs"),
        (None, {"max_parallel_jobs": 2}, "TUN006 max_parallel_jobs"),
        ({"x": Real(1, 2)}, {"max_jobs": 10**6}, "TUN006 max_jobs"),
        (dict.fromkeys("abcdef", Choice(range(10))), {"strategy": "Grid"}, "TUN006 max_jobs"),
        (
            {"x": Real(1, 2)},
            {"max_jobs": 500, "max_parallel_jobs": 101},
            "TUN006 max_parallel_jobs",
        ),
        (None, {**hyperband(30, 1), "strategy": "Random"}, "TUN006 strategy_config"),
        (None, {"base_tuning_job_name": "n" * 21}, "TUN007 base_tuning_job_name"),
    ],
)
def test_what_the_service_may_take_only_warns(aws, ranges, settings, found):
    assert warned(aws, tuner_of(generic(aws), ranges, **settings)) == [found]


def test_sound_tuners_have_no_finding(aws, project):
    built_in = generic(aws, image_uri=image_uris.retrieve("xgboost", "us-east-1", "1.7-1"))
    numbers = {"x": Whole(numpy.int64(1), numpy.int64(3)), "y": Choice(numpy.array([0.1, 0.2]))}
    for tuner in (
        tuner_of(pytorch(aws, metric_definitions=METRICS, base_job_name="only_a_folder")),
        tuner_of(pytorch(aws, debugger_hook_config=False, disable_profiler=True)),
        tuner_of(built_in, metric_definitions=None, objective_metric_name="validation:rmse"),
        tuner_of(generic(aws, hyperparameters={"epochs": 9}), strategy="Hyperband"),
        tuner_of(generic(aws), numbers, max_jobs=numpy.int64(6), base_tuning_job_name="n" * 20),
    ):
        assert warned(aws, tuner) == []


def test_the_estimators_strictness_and_waivers_apply(aws):
    assert refusal(aws, tuner_of(generic(aws, strict=True), {"x": Real(1, 1)})) == [
        f"TUN006 {RANGES}"
    ]
    waived = generic(aws, ignore_checks=["TUN003", "TUN005"], keep_alive_period_in_seconds=60)
    assert warned(aws, tuner_of(waived, metric_definitions=None)) == []


def test_pipeline_variables_are_not_built(aws):
    from sagemaker.workflow.parameters import ParameterInteger

    variable = ParameterInteger("n")
    tuner = tuner_of(
        generic(aws), {"x": Choice([variable]), "y": Whole(1, variable)}, max_jobs=variable
    )
    assert refusal(aws, tuner) == ["OPT004 max_jobs", f"OPT004 {RANGES}"]


@pytest.mark.parametrize(
    ("option", "make"),
    [
        ("estimator", lambda: tuner_of("train.py")),
        (RANGES, lambda: tuner_of(generic(), {})),
        (RANGES, lambda: tuner_of(generic(), [Real(0, 1)])),
        (RANGES, lambda: tuner_of(generic(), {"x": [1, 2]})),
        (RANGES, lambda: tuner_of(generic(), {"x": ParameterRange(0, 1)})),
        (
            "hyperparameters_to_keep_static",
            lambda: tuner_of(generic(), hyperparameters_to_keep_static=[]),
        ),
        (
            "hyperparameters_to_keep_static",
            lambda: tuner_of(generic(), autotune=True, hyperparameters_to_keep_static=["a", "a"]),
        ),
        ("warm_start_type", lambda: WarmStartConfig("Warm", {"a"})),
        ("parents", lambda: WarmStartConfig("TransferLearning", set())),
        ("estimator_dict", lambda: HyperparameterTuner.create({}, {}, {})),
        (
            "objective_metric_name_dict",
            lambda: HyperparameterTuner.create({"a": generic()}, {}, {}),
        ),
        ("inputs", lambda: several(None).fit({"train": "s3://data-bucket"})),
        ("inputs", lambda: several(None).fit("s3://data-bucket")),
        ("estimator_dict", lambda: several(None, generic(instance_type="local")).fit()),
        (
            "strategy_config",
            lambda: tuner_of(generic(), strategy_config=HyperbandStrategyConfig(9, 1)).fit(),
        ),
        ("metric_definitions", lambda: tuner_of(generic(), metric_definitions="loss").fit()),
    ],
)
def test_an_argument_that_leaves_no_request_is_named(option, make):
    with pytest.raises(OptionError) as caught:
        make()
    assert caught.value.option == option


ODD = st.sampled_from(
    [None, "", "x", -1, 1.5, True, [], ["x"], {}, {"x": None}, [{"x": 1}], object()]
)
NAMES = """
    strategy objective_type objective_metric_name metric_definitions max_jobs max_parallel_jobs
    max_runtime_in_seconds tags base_tuning_job_name warm_start_config strategy_config random_seed
    completion_criteria_config early_stopping_type estimator_name hyperparameters_to_keep_static
    autotune
"""


@pytest.fixture
def session(aws):
    return aws.session()


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(NAMES.split()), ODD, max_size=2), st.none() | ODD, ODD)
@pytest.mark.filterwarnings("ignore")
def test_any_setting_gives_a_job_or_an_error_of_ours(aws, session, chosen, job_name, bound):
    aws._tuning._jobs.clear()
    ranges = {"x": Real(0, bound)} if not chosen else None
    before = len(aws.calls)
    try:
        tuner = tuner_of(generic(sagemaker_session=session), ranges, **chosen)
        tuner.fit(job_name=job_name, wait=False)
    except (OptionError, CheckError):
        assert len(aws.calls) == before
    else:
        assert aws.calls[-1].operation == "CreateHyperParameterTuningJob"
