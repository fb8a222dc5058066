"""The calls that create, describe, follow and stop transform jobs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.pacing import Pacer
from estimators._backends.protocol import ENDED
from estimators._backends.sagemaker.create import Kind, create_once
from estimators._backends.sagemaker.logs import CloudWatchReader
from estimators._backends.sagemaker.refusals import must_exist, stopping
from estimators._run.follow.loop import ResumeHints
from estimators._run.follow.other_jobs import follow_other
from estimators._util.aws_errors import calling_aws

if TYPE_CHECKING:
    from estimators.session import Session

TRANSFORM_JOB = Kind(
    "transform job",
    "TransformJob",
    "job_name",
    ("ModelName", "TransformInput", "TransformOutput"),
    'Transformer.attach("{name}")',
)
_LOG_GROUP = "/aws/sagemaker/TransformJobs"


def create(session: Session, request: Mapping[str, Any]) -> None:
    send = partial(Pacer().call, session.sagemaker_client.create_transform_job)
    create_once(TRANSFORM_JOB, send, request, partial(describe, session))


def describe(session: Session, name: str) -> dict[str, Any]:
    with (
        must_exist("transform job", name, session._clients),
        calling_aws(f"describe the transform job {name}"),
    ):
        found: dict[str, Any] = session.sagemaker_client.describe_transform_job(
            TransformJobName=name
        )
    return found


def stop(session: Session, name: str) -> None:
    """Ask a job to stop. One that has ended is left as it is."""

    def is_past_stopping() -> bool:
        return describe(session, name)["TransformJobStatus"] in (*ENDED, "Stopping")

    with stopping(f"transform job {name}", is_past_stopping):
        Pacer().call(session.sagemaker_client.stop_transform_job, TransformJobName=name)


def follow(
    session: Session,
    name: str,
    *,
    logs: bool,
    wait: bool = True,
    strict: bool = False,
    poll_seconds: float | None = None,
) -> None:
    def reader(job: str) -> CloudWatchReader:
        return CloudWatchReader(session._clients.get("logs"), job, _LOG_GROUP)

    attach = TRANSFORM_JOB.lookup.format(name=name)
    again = (f"{attach}.wait()",)
    follow_other(
        name,
        partial(describe, session),
        ResumeHints(again, (f"{attach}.stop_transform_job()",), again),
        poll_seconds=session._poll_seconds if poll_seconds is None else poll_seconds,
        log_reader=reader if logs else None,
        wait=wait,
        strict=strict,
    )
