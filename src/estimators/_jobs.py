"""The handles of launched jobs, with v2's attributes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from estimators._core.kinds import TRAINING_JOB, TRANSFORM_JOB, TUNING_JOB
from estimators._plan.policy import Policy
from estimators._plan.validation import validated
from estimators._run.job import Job

if TYPE_CHECKING:
    from estimators.guards import Guard
    from estimators.session import Session


class TrainingJob(Job):
    """One training job. `estimator.latest_training_job` is one of these."""

    def __init__(
        self,
        session: Session,
        job_name: str,
        strict: bool | None = None,
        guards: Sequence[Guard] | None = None,
        metric_definitions: Sequence[Mapping[str, str]] | None = None,
    ) -> None:
        super().__init__(session._backend, TRAINING_JOB, job_name, Policy(strict=strict))
        self.sagemaker_session = session
        self._given_guards = guards
        #: Those that were not sent, since AWS refuses them on its algorithms' images.
        self._metric_definitions = metric_definitions

    def wait(self, logs: str | bool = "All") -> None:
        """Return when the job has ended, printing its log meanwhile. A failed job raises."""
        super().wait(logs)

    def rule_job_summary(self) -> list[dict[str, Any]]:
        """Return the status of each debugger and profiler rule."""
        job = self.describe()
        kinds = ("DebugRuleEvaluationStatuses", "ProfilerRuleEvaluationStatuses")
        return [status for kind in kinds for status in job.get(kind, ())]

    def _guards(self) -> Sequence[Guard]:
        return validated("guards", self._given_guards) or ()

    def _follow(self, **options: Any) -> dict[str, Any]:
        own = validated("metric_definitions", self._metric_definitions) or ()
        needs_model = self._policy.is_strict
        return super()._follow(metric_definitions=own, needs_model=needs_model, **options)


class TuningJob(Job):
    """One tuning job. `tuner.latest_tuning_job` is one of these."""

    def __init__(self, session: Session, job_name: str, strict: bool | None = None) -> None:
        super().__init__(session._backend, TUNING_JOB, job_name, Policy(strict=strict))
        self.sagemaker_session = session


class TransformJob(Job):
    """One transform job. `transformer.latest_transform_job` is one of these."""

    def __init__(self, session: Session, job_name: str, strict: bool | None = None) -> None:
        super().__init__(session._backend, TRANSFORM_JOB, job_name, Policy(strict=strict))
        self.sagemaker_session = session
