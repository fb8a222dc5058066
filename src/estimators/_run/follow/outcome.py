"""Read from a description whether a job has ended, when, and why."""

from datetime import datetime
from typing import Any

from estimators._backends.protocol import ENDED
from estimators._run.follow.events import Description
from estimators.exceptions import CapacityError, GuardError, UnexpectedStatusException

#: Members that the follower adds to an ended job's description.
GUARD, DIAGNOSIS = "Guard", "Diagnosis"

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
    guard = description.get(GUARD)
    if guard and guard["StoppedIt"]:
        early = "" if guard["IsFault"] else " early"
        return f"Job {name} was stopped{early} by {guard['Name']}: {guard['Reason']}"
    if status == "Completed":
        said = f"Job {name} completed."
    elif status == "Failed":
        said = f"Job {name} failed: {description.get('FailureReason') or 'no reason was given.'}"
    else:
        said = f"Job {name} was stopped before it finished: {_why_stopped(description)}"
    return f"{said}\nBut {guard['Name']} found that {guard['Reason']}" if guard else said


def is_fault(description: Description) -> bool:
    """Whether a guard has found that the job went wrong."""
    return bool(description.get(GUARD) and description[GUARD]["IsFault"])


def report(name: str, description: Description, *, with_traceback: bool = True) -> str:
    """Return the verdict and the diagnosis. Leave the traceback out where the log is in sight."""
    said, diagnosis = verdict(name, description), description.get(DIAGNOSIS)
    if not diagnosis:
        return said
    is_quoted = bool(diagnosis.traceback) and diagnosis.traceback[-1][:200] in said
    if is_quoted and not with_traceback:
        said = said.partition("\n")[0]
        said += "" if diagnosis.traceback[-1][:200] in said else f"\n{diagnosis.traceback[-1]}"
    return f"{said}\n{diagnosis.text(with_traceback=with_traceback and not is_quoted)}"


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
    guard = description.get(GUARD)
    if is_fault(description):
        return GuardError(message, ["Completed"], status)
    if status in allowed or (guard and guard["StoppedIt"]):  # early stopping is a normal end
        return None
    no_capacity = "CapacityError" in str(description.get("FailureReason"))
    return (CapacityError if no_capacity else UnexpectedStatusException)(message, allowed, status)
