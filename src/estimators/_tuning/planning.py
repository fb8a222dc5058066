"""From a tuner to a checked CreateHyperParameterTuningJob request. Nothing is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from estimators._core.findings import Finding, check_error
from estimators._core.unbuilt import PIPELINES
from estimators._plan.checks import tuning
from estimators._plan.checks.api_model import ApiModel
from estimators._plan.checks.options import NOT_BUILT
from estimators._tuning.configs import trial_limit
from estimators._tuning.definition import Definition, define
from estimators._tuning.entry import Entry
from estimators._util.mappings import without_none
from estimators._util.objects import holds_pipeline_variable, plain_copy, require_class
from estimators.exceptions import OptionError
from estimators.utils import name_from_base

if TYPE_CHECKING:
    from estimators.tuner import HyperparameterTuner

NAME = "HyperParameterTuningJobName"

_CLASSES = {
    "warm_start_config": "WarmStartConfig",
    "strategy_config": "StrategyConfig",
    "completion_criteria_config": "TuningJobCompletionCriteriaConfig",
}
_SETTINGS = (
    "strategy", "objective_type", "max_jobs", "max_parallel_jobs", "max_runtime_in_seconds", "tags",
    "base_tuning_job_name", "early_stopping_type", "random_seed",
)  # fmt: skip


class Order(NamedTuple):
    """What `fit()` was given. The mappings are by the name of the estimator."""

    inputs: Mapping[Any, Any]
    names_class: Mapping[Any, bool]
    job_name: str | None
    wait: bool


class TuningPlan(NamedTuple):
    request: dict[str, Any]
    definitions: list[Definition]
    findings: list[Finding]


def plan(
    tuner: HyperparameterTuner,
    order: Order,
    checkouts: Mapping[Any, str],
    name: str | None = None,
) -> TuningPlan:
    """Plan a tuning job. `name` is the one that an earlier plan of this launch was given."""
    entries = tuner._entries()
    _require_sound(tuner, entries, order)
    definitions: list[Definition] = []
    for number, entry in enumerate(entries, start=1):
        # Estimators that shared a job's name would overwrite each other's code.
        shared = order.job_name and any(earlier.job.code_uri for earlier in definitions)
        definitions.append(
            define(
                entry,
                order.inputs.get(entry.name),
                f"{order.job_name}-{number}" if shared else order.job_name,
                checkouts.get(entry.name),
                tags=tuner.tags if number == 1 else None,
                autotune=tuner.autotune,
                names_class=order.names_class.get(entry.name, False),
            )
        )
    request = _request(tuner, definitions)
    request[NAME] = name or order.job_name or new_name(tuner, definitions)
    return TuningPlan(request, definitions, _findings(tuner, order, request, definitions))


def new_name(tuner: HyperparameterTuner, definitions: Sequence[Definition]) -> str:
    base = tuner.base_tuning_job_name or definitions[0].base_name
    try:
        return name_from_base(base, tuner.TUNING_JOB_NAME_MAX_LENGTH, short=True)
    except OptionError as error:
        raise OptionError("base_tuning_job_name", error.message, error.fix) from None


def _require_sound(tuner: HyperparameterTuner, entries: Sequence[Entry], order: Order) -> None:
    given: list[tuple[str, Any]] = [(name, getattr(tuner, name)) for name in _SETTINGS]
    given.append(("job_name", order.job_name))
    for option, kind in _CLASSES.items():
        if (config := getattr(tuner, option)) is not None:
            require_class(option, config, kind)
            if kind == "StrategyConfig":
                require_class(option, config.hyperband_strategy_config, "HyperbandStrategyConfig")
            given.append((option, config.to_input_req()))
    for entry in entries:
        entry.require_sound(tuner.autotune)
        ranges = [[name, vars(one)] for name, one in (entry.ranges or {}).items() if one]
        given += [("hyperparameter_ranges", ranges), ("objective_metric_name", entry.objective)]
        given.append(("metric_definitions", entry.metric_definitions))
        if entry.instance_configs is not None:
            require_class("instance_configs", entry.instance_configs, "list")
            for config in entry.instance_configs:
                require_class("instance_configs", config, "InstanceConfig")
                given.append(("instance_configs", vars(config)))
    if options := dict.fromkeys(name for name, value in given if holds_pipeline_variable(value)):
        raise check_error([NOT_BUILT(option, PIPELINES) for option in options])
    if len({entry.estimator._session.local_mode for entry in entries}) > 1:
        message = "Some of the estimators are local and some are not."
        raise OptionError("estimator_dict", message, "Run all of them in one place.")


def _request(tuner: HyperparameterTuner, definitions: Sequence[Definition]) -> dict[str, Any]:
    def written(config: Any) -> Any:
        return None if config is None else config.to_input_req()

    def objective(definition: Definition) -> dict[str, Any]:
        return {"Type": tuner.objective_type, "MetricName": definition.entry.objective}

    config = without_none(
        Strategy=tuner.strategy,
        StrategyConfig=written(tuner.strategy_config),
        ResourceLimits=without_none(
            MaxNumberOfTrainingJobs=trial_limit(tuner.max_jobs, tuner.strategy),
            MaxParallelTrainingJobs=tuner.max_parallel_jobs,
            MaxRuntimeInSeconds=tuner.max_runtime_in_seconds,
        ),
        TrainingJobEarlyStoppingType=tuner.early_stopping_type,
        TuningJobCompletionCriteria=written(tuner.completion_criteria_config),
        RandomSeed=tuner.random_seed,
    )
    first = definitions[0]
    request = without_none(
        HyperParameterTuningJobConfig=config,
        WarmStartConfig=written(tuner.warm_start_config),
        Autotune={"Mode": "Enabled"} if tuner.autotune else None,
        Tags=first.tags,
    )
    if first.entry.name is None:
        config.update(
            HyperParameterTuningJobObjective=objective(first), ParameterRanges=first.ranges
        )
        request["TrainingJobDefinition"] = first.members
    else:
        request["TrainingJobDefinitions"] = [
            {
                "DefinitionName": one.entry.name,
                "TuningObjective": objective(one),
                "HyperParameterRanges": one.ranges,
                **one.members,
            }
            for one in definitions
        ]
    return dict(plain_copy(request))


def _findings(
    tuner: HyperparameterTuner,
    order: Order,
    request: dict[str, Any],
    definitions: Sequence[Definition],
) -> list[Finding]:
    """Return the findings of the tuning job, and then those of each estimator's trials."""
    first = definitions[0]
    subject = tuning.Tuning(
        request,
        ApiModel(first.entry.estimator._session._clients.service_model("sagemaker")),
        is_local=first.job.is_local,
        name_is_generated=not order.job_name,
        base_name=tuner.base_tuning_job_name,
        waits=order.wait,
    )
    found = list(tuning.find(subject))
    for one in definitions:  # a tuner has no waivers of its own: those of each estimator apply
        found = one.job.policy.apply(found)
    for one in definitions:
        where = f" (In the estimator {one.entry.name!r}.)" if len(definitions) > 1 else ""
        found += [replace(f, fix=f.fix + where) for f in one.findings if f not in found]
    return found
