"""Put a transform or a tuning job through the follower, which reads training jobs' descriptions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from estimators._run.follow.events import Observer
from estimators._run.follow.loop import Follower, ResumeHints
from estimators._run.views.plain import PlainView
from estimators._util.clock import Clock

if TYPE_CHECKING:
    from estimators._backends.protocol import LogReader

#: The members of a training job's description, and those that mean the same for the others.
_MEMBERS = {
    "TrainingJobStatus": ("TransformJobStatus", "HyperParameterTuningJobStatus"),
    "TrainingStartTime": ("TransformStartTime",),
    "TrainingEndTime": ("TransformEndTime", "HyperParameterTuningEndTime"),
}


@dataclass
class _AsTrainingJob:
    _describe: Callable[[str], dict[str, Any]]
    _log_reader: Callable[[str], LogReader] | None
    poll_seconds: float

    def describe(self, name: str) -> dict[str, Any]:
        found = self._describe(name)
        same = {ours: found[m] for ours, theirs in _MEMBERS.items() for m in theirs if m in found}
        return found | same

    def log_reader(self, name: str) -> LogReader:
        assert self._log_reader, "only an observer that wants lines opens the log"
        return self._log_reader(name)


def follow_other(
    name: str,
    describe: Callable[[str], dict[str, Any]],
    ways: ResumeHints,
    *,
    poll_seconds: float,
    log_reader: Callable[[str], LogReader] | None = None,
    wait: bool = True,
    strict: bool = False,
    observers: Sequence[Observer] = (),
    clock: Clock | None = None,
) -> None:
    """Show a job's progress until it ends, and its log if `log_reader` is given.

    It raises as `follow` does. `describe` raises `NoJobError` for a missing job, and may add a
    `SecondaryStatus`, which is shown whenever it changes.
    """
    job = _AsTrainingJob(describe, log_reader, poll_seconds)
    view = PlainView(name, logs=log_reader is not None)
    Follower(job, name, [view, *observers], clock=clock, ways=ways).run(wait=wait, strict=strict)
