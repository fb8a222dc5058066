"""Transform jobs. They follow the scripts of `next_job`, a step each time they are described."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from estimators.testing._hosting import Hosting
from estimators.testing._job import Script, _now
from estimators.testing._logs import Logs
from estimators.testing._training import Training
from estimators.testing._wire import Handlers, Refusal, Request, arn

_LOG_GROUP = "/aws/sagemaker/TransformJobs"


class _Job:
    def __init__(self, request: Request, script: Script, logs: Logs) -> None:
        self.name: str = request.params["TransformJobName"]
        self.arn = arn("sagemaker", request.region, f"transform-job/{self.name}")
        self.tags = request.params.pop("Tags", [])
        self.state = {
            **request.params,
            "TransformJobArn": self.arn,
            "TransformJobStatus": "InProgress",
            "CreationTime": _now(),
        }
        self.steps = self._life(script, logs, request.region)

    def stop(self) -> None:
        self.state["TransformJobStatus"] = "Stopping"
        self.steps = self._stopping()

    def _life(self, script: Script, logs: Logs, region: str) -> Iterator[None]:
        if script.during == "Training":
            self.state["TransformStartTime"] = _now()
        epoch = int(self.state["CreationTime"].timestamp())
        for poll in itertools.count() if script.polls is None else range(script.polls):
            for host, lines in script.logs.items():
                share = -(-len(lines) // (script.polls or 1))
                due = lines[poll * share : (poll + 1) * share]
                logs.write(region, _LOG_GROUP, f"{self.name}/{host}-{epoch}", due)
            yield
        if script.fail is not None:
            self.state["FailureReason"] = script.fail[:1024]
        self._end("Stopped" if script.stop else "Completed" if script.fail is None else "Failed")

    def _stopping(self) -> Iterator[None]:
        yield
        self._end("Stopped")

    def _end(self, status: str) -> None:
        self.state.update(TransformJobStatus=status, TransformEndTime=_now())


class Transform:
    def __init__(self, training: Training, hosting: Hosting, logs: Logs) -> None:
        self._scripts = training.scripts
        self._hosting = hosting
        self._logs = logs
        self._jobs: dict[tuple[str, str], _Job] = {}

    def handlers(self) -> Handlers:
        return {
            ("sagemaker", "CreateTransformJob"): self._create,
            ("sagemaker", "DescribeTransformJob"): self._describe,
            ("sagemaker", "StopTransformJob"): self._stop,
            ("sagemaker", "ListTransformJobs"): self._list,
            ("sagemaker", "ListTags"): self._tags,
        }

    def _job(self, request: Request) -> _Job:
        name = request.params["TransformJobName"]
        if (request.region, name) not in self._jobs:
            raise Refusal("ValidationException", f"Could not find requested job with name {name}")
        return self._jobs[request.region, name]

    def _create(self, request: Request) -> dict[str, Any]:
        key = request.region, request.params["TransformJobName"]
        if key in self._jobs:
            raise Refusal(
                "ResourceInUse", f"A job with this name already exists ({self._jobs[key].arn})"
            )
        self._hosting.get(request.region, "Model", request.params["ModelName"])
        script = self._scripts.popleft() if self._scripts else Script()
        job = self._jobs[key] = _Job(request, script, self._logs)
        return {"TransformJobArn": job.arn}

    def _describe(self, request: Request) -> dict[str, Any]:
        job = self._job(request)
        next(job.steps, None)
        return job.state

    def _stop(self, request: Request) -> dict[str, Any]:
        job = self._job(request)
        status = job.state["TransformJobStatus"]
        if status != "InProgress":
            raise Refusal(
                "ValidationException",
                f"The request was rejected because the transform job is in status {status}.",
            )
        job.stop()
        return {}

    def _list(self, request: Request) -> dict[str, Any]:
        members = ("TransformJobName", "TransformJobArn", "CreationTime", "TransformJobStatus")
        return {
            "TransformJobSummaries": [
                {member: job.state[member] for member in members}
                for (region, name), job in self._jobs.items()
                if region == request.region and request.params.get("NameContains", "") in name
            ]
        }

    def _tags(self, request: Request) -> dict[str, Any] | None:
        wanted = request.params["ResourceArn"]
        return next(({"Tags": job.tags} for job in self._jobs.values() if job.arn == wanted), None)
