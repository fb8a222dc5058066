"""Training jobs on this machine."""

from __future__ import annotations

import copy
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.clients import Clients
from estimators._backends.aws.defaults import Defaults
from estimators._backends.local import staging, supervisor_link
from estimators._backends.local.log import FileLogReader
from estimators._backends.local.store import FORMAT, JobFolder, State
from estimators._backends.protocol import ENDED, LogReader
from estimators._core.sandbox.spawn import can_isolate
from estimators._plan.context import Context
from estimators._plan.source.archive import write_archive
from estimators._plan.training.spec import JobSpec
from estimators._util.home import local_path
from estimators.exceptions import NoJobError, OptionError

if TYPE_CHECKING:
    from estimators._plan.plan import Plan


class LocalBackend:
    def __init__(
        self,
        clients: Clients,
        defaults: Defaults,
        poll_seconds: float,
        interrupt_after: float | None,
        grace: float,
    ) -> None:
        self._clients = clients
        self._defaults = defaults
        self._interrupt_after = interrupt_after
        self._grace = grace
        self.poll_seconds = poll_seconds

    def context(self) -> Context:
        return Context(
            True,
            self._clients.region_if_cheap,
            self._defaults.values,
            lambda: self._clients.service_model("sagemaker"),
        )

    def submit(self, plan: Plan) -> Mapping[str, Any]:
        request = _with_absolute_uris(plan.request)
        name = request["TrainingJobName"]
        folder = JobFolder.named(name)
        results = local_path(request["OutputDataConfig"]["S3OutputPath"])
        if results and (results / name / "output").exists():
            raise _name_taken(name)

        def fill(draft: JobFolder) -> None:
            if results:
                _require_writable(results)
            self._prepare(draft, plan._job, request)

        lock = folder.create(fill, lambda: _name_taken(name))
        try:
            supervisor_link.start_supervisor(folder, lock, request, self._clients)
        finally:
            os.close(lock)
        return request

    def _prepare(self, folder: JobFolder, job: JobSpec, request: dict[str, Any]) -> None:
        state = State(folder, {"TrainingJobArn": f"local:training-job/{job.name}"})
        state.enter("Starting", "Preparing the job on this machine")
        folder.log.touch()
        folder.code.parent.mkdir()
        if job.source:
            with open(folder.code, "wb") as archive:
                write_archive(job.source, archive)
        else:
            staging.fetch_archive(self._clients, str(job.options["source_dir"]), folder.code)
        staging.fetch_inputs(self._clients, request, folder.work)
        settings = {
            "framework": job.base_framework[0],
            "isolated": can_isolate(),
            "interrupt_after": self._interrupt_after,
            "grace_seconds": self._grace,
        }
        folder.write("job", {"format": FORMAT, "request": request, "settings": settings})

    def describe(self, name: str) -> dict[str, Any]:
        return JobFolder.named(name).describe()

    def newest(self, limit: int, contains: str) -> list[dict[str, Any]]:
        found = []
        for folder in JobFolder.all():
            if contains in folder.path.name:
                with suppress(NoJobError):  # one damaged or deleted job must not hide the rest
                    found.append(folder.describe())
        return sorted(found, key=lambda job: job["CreationTime"], reverse=True)[:limit]

    def tags(self, description: Mapping[str, Any]) -> list[dict[str, str]]:
        request = JobFolder.named(description["TrainingJobName"]).read("job")["request"]
        return list(request.get("Tags", ()))

    def update(self, name: str, changes: Mapping[str, Any]) -> None:
        message = "A local job has no profiler and no remote debugging to change."
        raise OptionError("instance_type", message, "Run the job on SageMaker for those.")

    def stop(self, name: str) -> None:
        folder = JobFolder.named(name)
        if folder.describe()["TrainingJobStatus"] not in ENDED:
            folder.ask_to_stop()

    def gpu_utilisation(self, description: Mapping[str, Any], seconds: float) -> None:
        return None

    def log_reader(self, name: str) -> LogReader:
        return FileLogReader(JobFolder.named(name).log)


def _require_writable(folder: Path) -> None:
    """Find out now, and not when the training is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        message = f"{folder} cannot be written to: {error.strerror}."
        raise OptionError("output_path", message, "Choose another folder.") from None


def _name_taken(name: str) -> Exception:
    from estimators._backends.sagemaker.create import name_taken  # slow to load

    return name_taken(name)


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
