"""A launched tuning job, wherever it runs."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from estimators._backends.protocol import ENDED
from estimators._core.trials import OBJECTIVE
from estimators._plan.policy import Policy
from estimators._run.follow.events import Description, Observer
from estimators._run.follow.loop import ResumeHints
from estimators._run.follow.other_jobs import follow_other
from estimators._run.follow.text import render
from estimators._run.views.plain import _write
from estimators.exceptions import AWSError

if TYPE_CHECKING:
    from estimators.session import Session

_STATUS = "HyperParameterTuningJobStatus"
_COUNTED = {
    "completed": ("Completed",),
    "running": ("InProgress",),
    "failed": ("RetryableError", "NonRetryableError"),
    "stopped": ("Stopped",),
}


class TuningJob:
    """One tuning job. `HyperparameterTuner.latest_tuning_job` is one of these."""

    def __init__(
        self,
        session: Session,
        job_name: str,
        strict: bool | None = None,
        poll_seconds: float | None = None,
    ) -> None:
        self.job_name = job_name
        self.sagemaker_session = session
        self._strict = strict
        self._poll_seconds = session._poll_seconds if poll_seconds is None else poll_seconds

    @property
    def name(self) -> str:
        return self.job_name

    def describe(self) -> dict[str, Any]:
        """Return the job as DescribeHyperParameterTuningJob gives it."""
        return self.sagemaker_session._tuning.describe(self.job_name)

    def stop(self) -> None:
        """Ask the job and its trials to stop, without waiting."""
        self.sagemaker_session._tuning.stop(self.job_name)

    def wait(self) -> None:
        """Return when the job has ended, showing its progress meanwhile. A failed job raises."""
        attach = f'HyperparameterTuner.attach("{self.job_name}")'
        ways = ResumeHints(
            *([f"{attach}.{call}"] for call in ("wait()", "stop_tuning_job()", "analytics()"))
        )
        follow_other(
            self.job_name,
            self._followed,
            ways,
            poll_seconds=self._poll_seconds,
            strict=Policy(strict=self._strict).is_strict,
            observers=[_Result()],
        )

    def _followed(self, name: str) -> dict[str, Any]:
        job = self.describe()
        if job[_STATUS] not in ENDED:
            best = job.get("BestTrainingJob", {})
            so_far = f"; best {score(best)}" if OBJECTIVE in best else ""
            job["SecondaryStatus"] = f"{job[_STATUS]} - {_counts(job)}{so_far}"
        elif job[_STATUS] == "Failed":
            job["FailureReason"] = f"{job.get('FailureReason', '')}{self._first_failure()}"
        return job

    def _first_failure(self) -> str:
        """A tuning job's own reason only says that its trials failed."""
        with suppress(AWSError):
            trials = self.sagemaker_session._tuning.trials(self.job_name)
            for trial in sorted(trials, key=lambda trial: trial["CreationTime"]):
                if reason := trial.get("FailureReason"):
                    name = trial["TrainingJobName"]
                    return f"\nThe trial {name} failed: {reason}\nSee: estimators logs {name}"
        return ""

    def __repr__(self) -> str:
        return f"<TuningJob {self.job_name}>"


class _Result(Observer):
    def on_end(self, description: Description) -> None:
        say(f"  Trials  {_counts(description)}")
        if best := description.get("BestTrainingJob"):
            say(
                f"  Best    {best['TrainingJobName']}"
                + (f", {score(best)}" if OBJECTIVE in best else "")
            )
            for name, value in best.get("TunedHyperParameters", {}).items():
                say(f"          {name} = {value}")


def _counts(job: Description) -> str:
    counters = job.get("TrainingJobStatusCounters", {})
    counts = {word: sum(counters.get(k, 0) for k in keys) for word, keys in _COUNTED.items()}
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count) or "none started"


def score(trial: Mapping[str, Any]) -> str:
    # The service keeps 32-bit floats, so further digits are noise.
    return f"{trial[OBJECTIVE]['MetricName']} = {trial[OBJECTIVE]['Value']:.7g}"


def say(text: str) -> None:
    _write(sys.stderr, render(text) + "\n")
    sys.stderr.flush()
