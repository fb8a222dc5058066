"""Launch an estimator's job: plan offline, learn what only AWS or git knows, then submit."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from estimators._backends.sagemaker.create import is_someone_elses
from estimators._core.findings import check_error
from estimators._jobs import TrainingJob
from estimators._plan.training.spec import JobSpec
from estimators.estimator._planning import Draft, draft
from estimators.exceptions import AWSError, _warn

if TYPE_CHECKING:
    from estimators.estimator._base import EstimatorBase

#: Another process can generate the same name in the same millisecond.
_TRIES_FOR_A_NAME = 5
#: What the estimator shows if its job was launched without a member of the request.
_WHEN_REFUSED = {
    "DebugHookConfig": ("debugger_hook_config", False),
    "ProfilerConfig": ("profiler_config", None),
}


def launch(
    estimator: EstimatorBase,
    inputs: Any,
    job_name: str | None,
    experiment_config: Mapping[str, str] | None,
) -> TrainingJob:
    make = partial(_sound_draft, estimator, inputs, job_name, experiment_config)
    assumed = _assumed(estimator)
    ready = make(None)
    if estimator._is_mocked:
        # A mock has no account to look up and no bucket. It can record the request.
        estimator.sagemaker_session.sagemaker_client.create_training_job(**ready.plan.request)
        return _record(estimator, ready, ready.plan.request)
    with ExitStack() as cleanup:
        checkout = None
        if git_config := ready.plan._job.options["git_config"]:
            from estimators._plan.source.git import cloned

            checkout = cleanup.enter_context(cloned(git_config))
        _look_up(estimator, ready.plan._job)
        if checkout or _assumed(estimator) != assumed:
            ready = make(checkout)
        for finding in ready.plan._of_severity("warning"):
            _warn(str(finding))
        for tries_left in reversed(range(_TRIES_FOR_A_NAME)):
            try:
                accepted = estimator._session._backend.submit(ready.plan)
                break
            except AWSError as error:
                renamable = ready.plan._job.name_is_generated and tries_left
                if not (renamable and is_someone_elses(error)):
                    raise
                ready = make(checkout)
    return _record(estimator, ready, accepted)


def _assumed(estimator: EstimatorBase) -> tuple[str, str]:
    return estimator._context.role_arn(estimator.role), estimator._default_output


def _record(estimator: EstimatorBase, ready: Draft, accepted: Mapping[str, Any]) -> TrainingJob:
    refused = ready.plan.request.keys() - accepted.keys()
    estimator._hand_back(ready.changes | dict(_WHEN_REFUSED[member] for member in refused))
    job = TrainingJob(estimator, ready.plan.request["TrainingJobName"])
    estimator.latest_training_job = job
    estimator.jobs.append(job)
    return job


def _sound_draft(estimator: EstimatorBase, *arguments: Any) -> Draft:
    made = draft(estimator, *arguments)
    if errors := made.plan._of_severity("error"):
        raise check_error(errors)
    return made


def _look_up(estimator: EstimatorBase, job: JobSpec) -> None:
    """Ask AWS for what a plan has to assume. The session remembers the answers."""
    session = estimator._session
    if session.local_mode:
        return
    session._clients.require_region()
    if role := job.options["role"]:
        session._account.role_arn(role)
    if job.uses_default_bucket and not session._bucket.configured:
        session._account.id()
