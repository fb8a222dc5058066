"""A local tuning job's folder. docs/tuning.md describes the format; keep the two in step."""

from __future__ import annotations

from datetime import datetime
from typing import Any, ClassVar

from estimators._backends.local.store import JobFolder, Shapes, with_datetimes
from estimators._core import trials
from estimators._core.kinds import ENDED
from estimators._util.home import tuning_folder

STATUS = "HyperParameterTuningJobStatus"

_ORPHANED = "The process that ran the search ended first: it was killed, or the machine restarted."


class TuningFolder(JobFolder):
    """Like a training job's, with `job.json`, `state.json`, a lock and a mark to stop.

    The trials are ordinary local jobs, and how they went is read from their own folders.
    """

    root = staticmethod(tuning_folder)
    shapes: ClassVar[Shapes] = {
        "job": {
            "request": {
                "HyperParameterTuningJobName": str,
                "HyperParameterTuningJobConfig": {"Strategy": str, "ResourceLimits": dict},
                "TrainingJobDefinition?": dict,
                "TrainingJobDefinitions?": [dict],
            }
        },
        "state": {
            STATUS: str,
            "CreationTime": datetime,
            "LastModifiedTime?": datetime,
            "HyperParameterTuningEndTime?": datetime,
            "FailureReason?": str,
            "Trials": [
                {
                    "TrainingJobName": str,
                    "TunedHyperParameters": dict,
                    "TrainingJobDefinitionName?": str,
                }
            ],
        },
    }

    def trial_folder(self, name: str) -> JobFolder:
        return JobFolder(self.home / "jobs" / JobFolder.named(name).path.name)

    def describe(self) -> dict[str, Any]:
        request = self.read("job")["request"]
        # In this order: a search writes its last state before it lets go of the lock.
        looked_after = self.is_locked()
        state = self.read("state")
        summaries = self._summaries(request, state.pop("Trials"))
        if state[STATUS] not in ENDED and not looked_after:
            state.update({STATUS: "Failed", "FailureReason": _ORPHANED})
        elif state[STATUS] not in ENDED and self.is_asked_to_stop:
            state[STATUS] = "Stopping"
        request.pop("Tags", None)  # the service does not describe them either
        return {**request, **with_datetimes(state), **trials.progress(summaries)}

    def summaries(self) -> list[dict[str, Any]]:
        return self._summaries(self.read("job")["request"], self.read("state")["Trials"])

    def _summaries(
        self, request: dict[str, Any], started: list[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        searches = {search.name: search for search in trials.searches(request)}
        found = []
        for one in started:
            search = searches.get(one.get("TrainingJobDefinitionName"))
            if search is None:
                raise self._damaged(self.path / "state.json", "a trial has an unknown definition")
            if described := self.trial_folder(one["TrainingJobName"]).describe_if_there():
                trial = trials.Trial(search, one["TunedHyperParameters"])
                found.append(trials.summary(self.path.name, trial, described))
        return found

    def stop_trials(self) -> None:
        for one in self.summaries():
            if one["TrainingJobStatus"] not in ENDED:
                self.trial_folder(one["TrainingJobName"]).ask_to_stop()
