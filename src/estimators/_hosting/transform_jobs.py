"""The calls that create, describe, follow and stop transform jobs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from estimators._aws.errors import calling_aws, error_code, reworded
from estimators._aws.pacing import Pacer
from estimators._backends.protocol import ENDED
from estimators._backends.sagemaker.backend import is_missing
from estimators._backends.sagemaker.create import Kind, create_once
from estimators._backends.sagemaker.logs import CloudWatchReader
from estimators._watch.loop import Ways
from estimators._watch.other_jobs import follow_other
from estimators.exceptions import AWSError, NoJobError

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
    try:
        with calling_aws(f"describe the transform job {name}"):
            found: dict[str, Any] = session.sagemaker_client.describe_transform_job(
                TransformJobName=name
            )
    except AWSError as error:
        if not is_missing(error):
            raise
        message = f"There is no transform job {name!r} in {session.boto_region_name}."
        raise reworded(error, message, NoJobError) from None
    return found


def stop(session: Session, name: str) -> None:
    """Ask a job to stop. One that has ended is left as it is."""
    try:
        with calling_aws(f"stop the transform job {name}"):
            Pacer().call(session.sagemaker_client.stop_transform_job, TransformJobName=name)
    except AWSError as error:
        refused = error_code(error) in ("ValidationException", "ResourceNotFound")
        if not (refused and describe(session, name)["TransformJobStatus"] in (*ENDED, "Stopping")):
            raise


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
        Ways(again, (f"{attach}.stop_transform_job()",), again),
        poll_seconds=session._poll_seconds if poll_seconds is None else poll_seconds,
        log_reader=reader if logs else None,
        wait=wait,
        strict=strict,
    )
