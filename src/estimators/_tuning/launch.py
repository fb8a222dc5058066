"""Launch a tuner's job: plan offline, learn what only AWS or git knows, then upload and create."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from estimators._backends.sagemaker.create import is_someone_elses, name_taken
from estimators._backends.sagemaker.tuning import TUNING_JOB
from estimators._core.findings import check_error
from estimators._run.follow.tuning_job import TuningJob
from estimators._tuning.planning import NAME, Order, TuningPlan, new_name, plan
from estimators.estimator._launch import _assumed, _look_up
from estimators.exceptions import AWSError, NoJobError, _warn

if TYPE_CHECKING:
    from estimators.tuner import HyperparameterTuner

_T = TypeVar("_T")
#: A generated name tells the minute, so each process that launches in that minute needs another.
_TRIES_FOR_A_NAME = 30


def launch(tuner: HyperparameterTuner, order: Order) -> TuningJob:
    """Create the job. A local one is also run to its end."""
    estimators = [entry.estimator for entry in tuner._entries()]
    ready = _sound(plan(tuner, order, {}))
    assumed = [_assumed(estimator) for estimator in estimators]
    session, search = estimators[0]._session, None
    with ExitStack() as cleanup:
        checkouts = {}
        for one in ready.definitions:
            if git_config := one.job.options["git_config"]:
                from estimators._plan.source.git import cloned

                checkouts[one.entry.name] = cleanup.enter_context(cloned(git_config))
            _look_up(one.entry.estimator, one.job)
        if checkouts or assumed != [_assumed(estimator) for estimator in estimators]:
            ready = _sound(plan(tuner, order, checkouts, ready.request[NAME]))
        for finding in ready.findings:
            if finding.severity == "warning":
                _warn(str(finding))
        under_a_free_name = partial(_under_a_free_name, tuner, order, ready)
        if session.local_mode:
            from estimators._tuning.local_search import LocalSearch

            search = under_a_free_name(partial(LocalSearch, ready))
        else:
            backend: Any = session._tuning
            _upload(ready, backend)
            under_a_free_name(partial(backend.create, ready.request))
    for one in ready.definitions:
        one.entry.estimator._hand_back(one.changes)
    job = tuner.latest_tuning_job = TuningJob(session, ready.request[NAME], estimators[0].strict)
    if search:
        search.run()
    return job


def _sound(made: TuningPlan) -> TuningPlan:
    if errors := [finding for finding in made.findings if finding.severity == "error"]:
        raise check_error(errors)
    return made


def _upload(ready: TuningPlan, tuning: Any) -> None:
    def require_free_name() -> None:
        try:
            tuning.describe(ready.request[NAME])
        except NoJobError:
            return
        raise name_taken(ready.request[NAME], client=tuning._client, kind=TUNING_JOB)

    for one in ready.definitions:
        backend: Any = one.entry.estimator._session._backend
        backend.upload_code(one.job, before_replacing=require_free_name)


def _under_a_free_name(
    tuner: HyperparameterTuner, order: Order, ready: TuningPlan, create: Callable[[], _T]
) -> _T:
    for _ in range(0 if order.job_name else _TRIES_FOR_A_NAME):
        try:
            return create()
        except AWSError as error:
            if not is_someone_elses(error):
                raise
        ready.request[NAME] = new_name(tuner, ready.definitions)
    return create()
