"""What a back end does for a job. Descriptions have the shape of DescribeTrainingJob."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from estimators._plan.context import Context
    from estimators._plan.plan import Plan

ENDED = ("Completed", "Failed", "Stopped")


def instances_in(description: Mapping[str, Any]) -> int:
    resources = description.get("ResourceConfig") or {}
    grouped = sum(group.get("InstanceCount", 0) for group in resources.get("InstanceGroups") or ())
    return resources.get("SelectedInstanceCount") or grouped or resources.get("InstanceCount") or 1


class LogLine(NamedTuple):
    host: str  # such as "algo-1"
    timestamp: int  # milliseconds since the epoch
    text: str


class LogReader(Protocol):
    """A cursor over the output of all hosts of one job."""

    #: How many seconds after it was written a line may first show.
    lateness: float

    def read(self, *, final: bool = False) -> Iterator[LogLine]:
        """Yield lines that were not yielded before. After an error, a new call carries on.

        A call may leave lines for the next one, to keep within a quota, unless it is `final`.
        """


class Backend(Protocol):
    """Runs training jobs. A missing job raises `NoJobError`, a refusal `AWSError`."""

    #: Seconds between two looks at a followed job.
    poll_seconds: float

    def context(self) -> Context: ...

    def submit(self, plan: Plan) -> Mapping[str, Any]:
        """Upload the plan's files, start its job and return the request that was accepted."""

    def describe(self, name: str) -> dict[str, Any]: ...

    def newest(self, limit: int, contains: str) -> list[dict[str, Any]]:
        """Return the name, status and creation time of the last jobs whose names hold a text."""

    def tags(self, description: Mapping[str, Any]) -> list[dict[str, str]]: ...

    def update(self, name: str, changes: Mapping[str, Any]) -> None:
        """Change a running job. `changes` are members of UpdateTrainingJob."""

    def stop(self, name: str) -> None:
        """Ask the job to stop, without waiting. A job that has ended is left as it is."""

    def gpu_utilisation(
        self, description: Mapping[str, Any], seconds: float
    ) -> dict[str, list[float]] | None:
        """Return each host's recent readings, newest first, or None where none are kept."""

    def log_reader(self, name: str) -> LogReader: ...


class TuningBackend(Protocol):
    """Keeps tuning jobs. Descriptions have the shape of DescribeHyperParameterTuningJob."""

    def describe(self, name: str) -> dict[str, Any]: ...

    def trials(self, name: str) -> list[dict[str, Any]]:
        """Return every trial, as ListTrainingJobsForHyperParameterTuningJob does."""

    def stop(self, name: str) -> None:
        """Ask the job to stop, without waiting. A job that has ended is left as it is."""
