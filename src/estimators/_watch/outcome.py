"""Read from a description whether a job has ended, when, and why."""

from datetime import datetime
from typing import Any

from estimators._backends.protocol import ENDED
from estimators._watch.events import Description
from estimators.exceptions import CapacityError, UnexpectedStatusException

_SPELLINGS = {name.upper(): name for name in (*ENDED, "InProgress", "Stopping", "Deleting")}


def status_of(description: Description) -> str:
    """Return the status. A job being deleted has ended, so for that one, return how."""
    given = str(description.get("TrainingJobStatus", ""))
    status = _SPELLINGS.get(given.replace("_", "").upper(), given)
    if status != "Deleting":
        return status
    if description.get("SecondaryStatus") in ENDED:
        return str(description["SecondaryStatus"])
    return "Failed" if description.get("FailureReason") else "Stopped"


def has_ended(description: Description) -> bool:
    return status_of(description) in ENDED


def seconds_of(moment: Any) -> float | None:
    """Return a time from a description as seconds since the epoch."""
    if isinstance(moment, datetime):
        return moment.timestamp()
    return float(moment) if isinstance(moment, int | float) else None


def output_ended_at(description: Description) -> float | None:
    """Return when the script of an ended job last ran, if the description says."""
    for phase in reversed(description.get("SecondaryStatusTransitions") or ()):
        if phase.get("Status") == "Training" and phase.get("EndTime"):
            return seconds_of(phase["EndTime"])
    return seconds_of(description.get("TrainingEndTime"))


def verdict(name: str, description: Description) -> str:
    """Say how an ended job ended, and why."""
    status = status_of(description)
    if status == "Completed":
        return f"Job {name} completed."
    if status == "Failed":
        return f"Job {name} failed: {description.get('FailureReason') or 'no reason was given.'}"
    return f"Job {name} was stopped before it finished: {_why_stopped(description)}"


def _why_stopped(description: Description) -> str:
    limits = description.get("StoppingCondition") or {}
    for secondary, option, member in (
        ("MaxRuntimeExceeded", "max_run", "MaxRuntimeInSeconds"),
        ("MaxWaitTimeExceeded", "max_wait", "MaxWaitTimeInSeconds"),
    ):
        if description.get("SecondaryStatus") == secondary:
            limit = f" of {limits[member]} seconds" if member in limits else ""
            return f"it reached its {option}{limit} ({secondary}). Raise {option} to allow longer."
    if description.get("FailureReason"):
        return str(description["FailureReason"])
    fired = [
        str(rule.get("RuleConfigurationName"))
        for rule in description.get("DebugRuleEvaluationStatuses") or ()
        if rule.get("RuleEvaluationStatus") == "IssuesFound"
    ]
    if fired:
        return f"a stop was requested, perhaps by a rule that found issues ({', '.join(fired)})."
    return "a stop was requested."


def error_for(
    message: str, description: Description, *, strict: bool
) -> UnexpectedStatusException | None:
    """Return the error that this end calls for, if any."""
    status = status_of(description)
    allowed = ["Completed"] if strict else ["Completed", "Stopped"]
    if status in allowed:
        return None
    no_capacity = "CapacityError" in str(description.get("FailureReason"))
    return (CapacityError if no_capacity else UnexpectedStatusException)(message, allowed, status)
