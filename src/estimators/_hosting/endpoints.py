"""The calls that create, describe, wait for and delete models, endpoint configs and endpoints."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.pacing import Pacer
from estimators._backends.sagemaker.create import Kind, create_once
from estimators._backends.sagemaker.refusals import is_missing
from estimators._hosting.container_log import ContainerLog
from estimators._run.follow.loop import DENIED_SECONDS, GIVE_UP_SECONDS
from estimators._run.views.summary import duration
from estimators._util.aws_errors import calling_aws, is_denied, reworded
from estimators._util.clock import Clock
from estimators._util.retry import Outage, is_transient
from estimators._util.secrets import secrets_of
from estimators.exceptions import AWSError, CapacityError, OptionError, UnexpectedStatusException

if TYPE_CHECKING:
    from estimators.session import Session

MODEL = Kind(
    "model",
    "Model",
    "name",
    ("ExecutionRoleArn", "PrimaryContainer"),
    "aws sagemaker describe-model --model-name {name}",
)
CONFIG = Kind(
    "endpoint config",
    "EndpointConfig",
    "endpoint_name",
    ("ProductionVariants",),
    "aws sagemaker describe-endpoint-config --endpoint-config-name {name}",
)
ENDPOINT = Kind(
    "endpoint",
    "Endpoint",
    "endpoint_name",
    ("EndpointConfigName",),
    "aws sagemaker describe-endpoint --endpoint-name {name}",
)

#: AWS neither updates nor deletes an endpoint in these.
BUSY = ("Creating", "Updating", "SystemUpdating", "RollingBack")


def create(session: Session, kind: Kind, request: Mapping[str, Any]) -> None:
    """Send a create request once. A taken name is an `AWSError` that `is_someone_elses`."""
    send = partial(Pacer().call, _method(session, "create", kind))
    create_once(kind, send, request, partial(describe, session, kind))


def describe(session: Session, kind: Kind, name: str) -> dict[str, Any]:
    """Return a description. If there is no such thing, the `AWSError` `is_missing`."""
    return _call(session, "describe", kind, name)


def find(session: Session, kind: Kind, name: str) -> dict[str, Any] | None:
    """Return a description, or None if there is no such thing."""
    try:
        return describe(session, kind, name)
    except AWSError as error:
        if is_missing(error):
            return None
        raise


def delete(session: Session, kind: Kind, name: str, *, missing_ok: bool = False) -> None:
    try:
        _call(session, "delete", kind, name)
    except AWSError as error:
        if missing_ok and is_missing(error):
            return
        if kind is ENDPOINT and (status := _busy_status(session, name)):
            message = (
                f"{error}\nIt is {status}, which AWS cannot cancel, and it is billed until it is "
                f'deleted. Call Session.wait_for_endpoint("{name}"), and then delete it again.'
            )
            raise reworded(error, message, AWSError) from None
        raise


def _busy_status(session: Session, name: str) -> str | None:
    try:
        status: str = describe(session, ENDPOINT, name)["EndpointStatus"]
    except AWSError:
        return None
    return status if status in BUSY else None


def tags(session: Session, arn: str, **paging: int) -> list[dict[str, str]]:
    """Return the tags that can be put on another resource: AWS keeps the prefix aws: to itself."""
    with calling_aws(f"list the tags of {arn}"):
        paginator = session.sagemaker_client.get_paginator("list_tags")
        pages = paginator.paginate(ResourceArn=arn, **paging)
        found = [tag for page in pages for tag in page.get("Tags", ())]
    return [tag for tag in found if not tag["Key"].startswith("aws:")]


def require_one_to_update(session: Session, name: str, fix: str) -> None:
    if not find(session, ENDPOINT, name):
        raise OptionError("endpoint_name", f"There is no endpoint {name} to update.", fix)


def update(session: Session, name: str, config: str) -> None:
    """Begin to move an endpoint to another config. Give `wait` that config too."""
    _call(session, "update", ENDPOINT, name, EndpointConfigName=config)


def wait(
    session: Session,
    name: str,
    *,
    config: str | None = None,
    logs: bool = False,
    poll_seconds: float | None = None,
    clock: Clock | None = None,
) -> dict[str, Any]:
    """Wait until an endpoint is in service, and return its description.

    An update that fails leaves it in service on its old config, so `config` says which one is
    expected. `logs` prints the containers' output meanwhile.
    """
    clock = clock or Clock()
    poll = session._poll_seconds if poll_seconds is None else poll_seconds
    began, shown = clock.monotonic(), None
    found = _described(session, name, clock, poll, worked_before=False)
    log = ContainerLog(session, found, partial(_secrets_of, session, config, found))
    while True:
        status = found["EndpointStatus"]
        if logs:
            log.print_new(final=status not in BUSY)
        if status != shown:
            shown = status
            print(
                f"Endpoint {name}: {status} ({duration(clock.monotonic() - began)})",
                file=sys.stderr,
            )
        if status not in BUSY:
            break
        clock.sleep(poll)
        found = _described(session, name, clock, poll, worked_before=True)
    if status == "InService" and config in (None, found["EndpointConfigName"]):
        return found
    raise _failure(found, log)


def _described(
    session: Session, name: str, clock: Clock, poll: float, *, worked_before: bool
) -> dict[str, Any]:
    outage = Outage(clock, poll)
    while True:
        try:
            with calling_aws(f"describe the endpoint {name}"):
                found: dict[str, Any] = session.sagemaker_client.describe_endpoint(
                    EndpointName=name
                )
            return found
        except AWSError as error:
            outage.failed()
            may_be_allowed = not worked_before and outage.seconds < DENIED_SECONDS
            is_early = is_denied(error) and may_be_allowed
            if not (is_early or is_transient(error, worked_before=worked_before)):
                raise
            if outage.seconds >= GIVE_UP_SECONDS:
                message = f"Gave up waiting after {duration(outage.seconds)}. {error}"
                raise reworded(error, message, AWSError) from None
        clock.sleep(outage.delay)


def _failure(found: Mapping[str, Any], log: ContainerLog) -> UnexpectedStatusException:
    name, status = found["EndpointName"], found["EndpointStatus"]
    reason = found.get("FailureReason") or "no reason was given."
    if status == "InService":
        said = f"Endpoint {name} was not updated, and serves {found['EndpointConfigName']} still"
    else:
        said = f"Endpoint {name} {'failed' if status == 'Failed' else f'is {status}'}"
    lacks_capacity = "CapacityError" in reason or "InsufficientInstanceCapacity" in reason
    kind = CapacityError if lacks_capacity else UnexpectedStatusException
    return kind(f"{said}: {log.clean(reason)}\n{log.last_words()}", ["InService"], status)


def _secrets_of(session: Session, config: str | None, endpoint: Mapping[str, Any]) -> list[str]:
    """Return the secrets in the environment of the models behind an endpoint."""
    described = describe(session, CONFIG, config or endpoint["EndpointConfigName"])
    names = [v["ModelName"] for v in described["ProductionVariants"] if "ModelName" in v]
    models = [describe(session, MODEL, name) for name in names]
    containers = [c for m in models for c in m.get("Containers") or [m.get("PrimaryContainer", {})]]
    return [secret for container in containers for secret in secrets_of(container)]


def _method(session: Session, verb: str, kind: Kind) -> Any:
    return getattr(session.sagemaker_client, f"{verb}_{kind.noun.replace(' ', '_')}")


def _call(session: Session, verb: str, kind: Kind, name: str, **more: str) -> dict[str, Any]:
    with calling_aws(f"{verb} the {kind.noun} {name}"):
        arguments = {f"{kind.resource}Name": name, **more}
        reply: dict[str, Any] = Pacer().call(_method(session, verb, kind), **arguments)
    return reply
