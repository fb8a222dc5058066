"""The conditions that S3 enforces and moto ignores."""

from __future__ import annotations

from estimators.testing._wire import ACCOUNT, Handlers, Refusal, Reply, Request


def handlers() -> Handlers:
    return {("s3", "*"): _check_owner, ("s3", "CopyObject"): _copy}


def _check_owner(request: Request) -> None:
    if request.params.get("ExpectedBucketOwner", ACCOUNT) != ACCOUNT:
        raise Refusal("AccessDenied", "Access Denied")


def _copy(request: Request) -> Reply | None:
    params, s3 = request.params, request.client
    if params.get("IfNoneMatch") != "*":
        return None
    try:
        s3.head_object(Bucket=params["Bucket"], Key=params["Key"])
    except s3.exceptions.ClientError:
        # Still under the wire's lock, so that only one of two racing copies wins.
        return request.to_moto()
    raise Refusal(
        "PreconditionFailed", "At least one of the pre-conditions you specified did not hold"
    )
