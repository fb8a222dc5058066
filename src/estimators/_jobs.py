"""The handles of launched jobs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from estimators._plan.validation import validated
from estimators._util.secrets import masked

if TYPE_CHECKING:
    from estimators._backends.protocol import Backend
    from estimators._run.views.job_view import JobView
    from estimators.estimator._base import EstimatorBase


class TrainingJob:
    """One training job, wherever it runs."""

    def __init__(self, estimator: EstimatorBase, job_name: str) -> None:
        self.job_name = job_name
        self.sagemaker_session = estimator._session
        self._is_mocked = estimator._is_mocked
        self._strict = estimator.strict
        self._guards = estimator.guards
        #: The curves and the log's tail, if the job was followed in a notebook.
        self._view: JobView | None = None

    @property
    def _backend(self) -> Backend:
        return self.sagemaker_session._backend  # not kept: its clients cannot be copied

    @property
    def name(self) -> str:
        return self.job_name

    def describe(self) -> dict[str, Any]:
        """Return the job as DescribeTrainingJob gives it."""
        return self._backend.describe(self.job_name)

    def wait(self, logs: str | bool = "All") -> None:
        """Return when the job has ended, printing its log meanwhile. A failed job raises."""
        self._follow(logs=logs not in (False, None, "None", "Rules"), strict=self._is_strict)

    @property
    def _is_strict(self) -> bool:
        from estimators._plan.policy import Policy

        return Policy(strict=self._strict).is_strict

    def _follow(self, *, strict: bool, logs: bool = True, live: bool = True) -> None:
        from estimators._run.follow.follower import follow

        if self._is_mocked:  # its job would never end
            return
        follow(
            self._backend,
            self.job_name,
            logs=logs,
            strict=strict,
            live=live,
            guards=validated("guards", self._guards) or (),
            keep=lambda view: setattr(self, "_view", view),
        )

    def stop(self) -> None:
        """Ask the job to stop, without waiting."""
        self._backend.stop(self.job_name)

    def rule_job_summary(self) -> list[dict[str, Any]]:
        """Return the status of each debugger and profiler rule."""
        job = self.describe()
        kinds = ("DebugRuleEvaluationStatuses", "ProfilerRuleEvaluationStatuses")
        return [status for kind in kinds for status in job.get(kind, ())]

    def _repr_html_(self) -> str:
        from estimators._run.follow.outcome import has_ended
        from estimators._run.views.job_view import JobView
        from estimators._run.views.notebook import as_html
        from estimators._util.clock import Clock

        view = self._view
        if not (view and has_ended(view.description)):  # its curves would be out of date
            view = JobView(self.job_name, Clock())
            view.on_description(masked(self.describe()))
        return as_html(view)

    def __repr__(self) -> str:
        return f"<TrainingJob {self.job_name}>"
