"""Training jobs and searches on this machine."""

from __future__ import annotations

import copy
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from estimators._backends.aws.connection import Connection
from estimators._backends.local import staging, supervisor_link
from estimators._backends.local.log import FileLogReader
from estimators._backends.local.store import FORMAT, JobFolder, State
from estimators._backends.local.tuning import TuningFolder
from estimators._backends.protocol import Attempts, LogReader, Staged
from estimators._core.kinds import TRAINING_JOB, TUNING_JOB, Description, Kind
from estimators._core.sandbox.spawn import can_isolate
from estimators._plan.source.archive import write_archive
from estimators._util.aws_errors import name_taken
from estimators._util.home import local_path
from estimators.exceptions import AWSError, OptionError

if TYPE_CHECKING:
    from estimators._plan.context import Context, Lookups
    from estimators._plan.plan import Plan, Script, Step, Upload

_FOLDERS = {TRAINING_JOB: JobFolder, TUNING_JOB: TuningFolder}


class LocalBackend:
    runs_jobs = True

    def __init__(
        self, aws: Connection, poll_seconds: float, interrupt_after: float | None, grace: float
    ) -> None:
        self._aws = aws
        self._interrupt_after = interrupt_after
        self._grace = grace
        self.poll_seconds = poll_seconds

    def context(self) -> Context:
        return self._aws.context(is_local=True)

    def resolve(self, lookups: Lookups) -> Context:
        return self.context()

    def locate(self, upload: Upload) -> str:
        return upload.uri

    def stage(self, plan: Plan, before_moving: Callable[[], None]) -> Iterator[Staged]:
        """A job's folder appears whole or not at all, so `send` puts the code in it."""
        return iter(())

    def unstage(self, uri: str) -> None:
        """Nothing was staged."""

    def send(self, step: Step, attempts: Attempts) -> Callable[[], None] | None:
        if _folder_class(step.kind) is TuningFolder:
            from estimators._backends.local.search import LocalSearch

            return LocalSearch(step, self._start, self.poll_seconds).run
        self._start(step.request, step.scripts[0])
        return None

    def _start(self, planned: dict[str, Any], script: Script) -> None:
        request = _with_absolute_uris(planned)
        name = request["TrainingJobName"]
        folder = JobFolder.named(name)
        results = local_path(request["OutputDataConfig"]["S3OutputPath"])
        if results and (results / name / "output").exists():
            raise name_taken(TRAINING_JOB, name)

        def fill(draft: JobFolder) -> None:
            if results:
                _require_writable(results)
            self._prepare(draft, script, request)

        lock = folder.create(fill, lambda: name_taken(TRAINING_JOB, name))
        try:
            supervisor_link.start_supervisor(folder, lock, request, self._aws)
        finally:
            os.close(lock)

    def _prepare(self, folder: JobFolder, script: Script, request: dict[str, Any]) -> None:
        state = State(
            folder, {"TrainingJobArn": f"local:training-job/{request['TrainingJobName']}"}
        )
        state.enter("Starting", "Preparing the job on this machine")
        folder.log.touch()
        folder.code.parent.mkdir()
        if script.source:
            with open(folder.code, "wb") as archive:
                write_archive(script.source, archive)
        else:
            staging.fetch_archive(self._aws.storage, str(script.archive), folder.code)
        staging.fetch_inputs(self._aws.storage, request, folder.work)
        settings = {
            "framework": script.framework,
            "isolated": can_isolate(),
            "interrupt_after": self._interrupt_after,
            "grace_seconds": self._grace,
        }
        folder.write("job", {"format": FORMAT, "request": request, "settings": settings})

    def name_taken(self, kind: Kind, name: str) -> AWSError:
        return name_taken(kind, name)

    def describe(self, kind: Kind, name: str, *, patient: bool = False) -> dict[str, Any]:
        return _folder_class(kind).named(name).describe()

    def newest(self, kind: Kind, limit: int, contains: str) -> list[dict[str, Any]]:
        folders = (folder for folder in _folder_class(kind).all() if contains in folder.path.name)
        found = [job for folder in folders if (job := folder.describe_if_there())]
        return sorted(found, key=lambda job: job["CreationTime"], reverse=True)[:limit]

    def trials(self, name: str) -> list[dict[str, Any]]:
        return TuningFolder.named(name).summaries()

    def tags(self, kind: Kind, description: Description) -> list[dict[str, str]]:
        request = _folder_class(kind).named(description[kind.name_member]).read("job")["request"]
        return list(request.get("Tags", ()))

    def update(self, kind: Kind, name: str, changes: Mapping[str, Any]) -> None:
        message = "A local job has no profiler and no remote debugging to change."
        raise OptionError("instance_type", message, "Run the job on SageMaker for those.")

    def stop(self, kind: Kind, name: str) -> None:
        folder = _folder_class(kind).named(name)
        if not kind.status(folder.describe()).has_ended:
            folder.ask_to_stop()
        if isinstance(folder, TuningFolder):
            folder.stop_trials()  # they outlive a search whose process was killed

    def delete(self, kind: Kind, name: str, *, missing_ok: bool = False) -> None:
        _refuse()  # only models and endpoints are deleted

    def logs(self, kind: Kind, name: str, description: Description) -> LogReader:
        return FileLogReader(_folder_class(kind).named(name).log)

    def secrets(self, kind: Kind, description: Description) -> list[str]:
        return []

    def has_model(self, uri: str) -> bool:
        from estimators._backends.local.results import has_model

        return has_model(uri, self._aws.storage)

    def gpu_utilisation(self, description: Description, seconds: float) -> None:
        return None


def _folder_class(kind: Kind) -> type[JobFolder]:
    return _FOLDERS.get(kind) or _refuse()


def _refuse() -> NoReturn:
    problem = "A LocalSession has no endpoints or transform jobs."
    raise OptionError("sagemaker_session", problem, "Use a Session.")


def _require_writable(folder: Path) -> None:
    """Find out now, and not when the training is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        message = f"{folder} cannot be written to: {error.strerror}."
        raise OptionError("output_path", message, "Choose another folder.") from None


def _with_absolute_uris(request: dict[str, Any]) -> dict[str, Any]:
    """The job runs, and is read, from other folders than this one."""
    request = copy.deepcopy(request)
    places = [(request["OutputDataConfig"], "S3OutputPath")]
    places += [(request.get("CheckpointConfig", {}), "S3Uri")]
    places += [(request.get("TensorBoardOutputConfig", {}), "S3OutputPath")]
    for channel in request.get("InputDataConfig", ()):
        places.append((channel["DataSource"].get("S3DataSource", {}), "S3Uri"))
    for holder, key in places:
        if path := local_path(holder.get(key)):
            holder[key] = f"file://{path}"
    return request
