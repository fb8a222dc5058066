"""Create a training job exactly once.

CreateTrainingJob has no idempotency token, so the name is the only guard against a second job,
and the only way to find a job whose reply was lost.
"""

import re
import sys
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from estimators._aws.errors import calling_aws, error_code, is_unanswered, reworded
from estimators._spec.request import member_at
from estimators._spec.secrets import mask_text, secrets_of
from estimators.exceptions import AWSError, EstimatorsError, _warn

Send = Callable[..., object]
Describe = Callable[[str], dict[str, Any]]

_MONITORING = ("DebugHookConfig", "ProfilerConfig")
_NAMES_MONITORING = re.compile(r"debugger|debughook|profiler", re.IGNORECASE)
#: Enough to tell two jobs apart. Describe adds defaults to other members, or drops them.
_IDENTIFYING = ("RoleArn", "HyperParameters", "OutputDataConfig", "InputDataConfig")
_CLOCK_SLACK = 5


def create_job(
    send: Send, request: Mapping[str, Any], describe: Describe, *, may_drop_monitoring: bool
) -> None:
    try:
        _create(send, request, describe)
    except AWSError as error:
        # Debugger is closed to new accounts, and how AWS tells them so is not known.
        reply = getattr(error, "response", None) or {}
        text = reply.get("Error", {}).get("Message", "").replace(request["TrainingJobName"], "")
        named = _NAMES_MONITORING.search(re.sub(r"(arn:|s3://)\S+", "", text))
        if not (may_drop_monitoring and named and set(_MONITORING) & set(request)):
            raise
        _create(send, {k: v for k, v in request.items() if k not in _MONITORING}, describe)
        _warn(
            f"AWS refused the default debugger and profiler, so the job runs without them. Pass "
            f"debugger_hook_config=False and disable_profiler=True to leave them out. ({error})"
        )


def name_taken(name: str, error: Exception | None = None, client: Any = None) -> AWSError:
    """Return the error for a name in use, as the service gives it if `error` is None."""
    from botocore.exceptions import ClientError

    message = f"job_name: A job named {name} exists already. Use another name, or leave it out."
    reply = {"Error": {"Code": "ResourceInUse", "Message": message}}
    kind = client.exceptions.ResourceInUse if client else ClientError
    return reworded(error or kind(reply, "CreateTrainingJob"), message, AWSError)


def is_someone_elses(error: AWSError) -> bool:
    """Whether the name is taken by a job that is surely not ours, so another name is safe."""
    return error_code(error) == "ResourceInUse" and not getattr(error, "_may_be_ours", False)


def _create(send: Send, request: Mapping[str, Any], describe: Describe) -> None:
    name, started = request["TrainingJobName"], time.time()
    hint = f'The job may exist all the same: check with Estimator.attach("{name}").'
    try:
        with calling_aws(f"create the job {name}"):
            send(**request)
    except KeyboardInterrupt:
        print(f"Interrupted while the job was being created. {hint}", file=sys.stderr)
        raise
    except AWSError as error:
        in_use = error_code(error) == "ResourceInUse"
        reply = getattr(error, "response", None) or {}
        resent = reply.get("ResponseMetadata", {}).get("RetryAttempts", 0) > 0
        lost = is_unanswered(error) or (in_use and resent)
        ours = (in_use or lost) and _is_ours(request, describe, started, lost)
        if ours:
            return
        if in_use and not (lost and ours is None):
            raise name_taken(name, error) from None
        message = mask_text(f"{error} {hint}" if lost else str(error), secrets_of(request))
        failure = reworded(error, message, AWSError)
        vars(failure)["_may_be_ours"] = lost
        raise failure from None


def _is_ours(
    request: Mapping[str, Any], describe: Describe, started: float, lost: bool
) -> bool | None:
    """Whether the job of this name is what we sent, and was made since we began to send it.

    Unless a reply is known to be `lost`, our own clock must agree to that as well. None means
    that the job could not be looked at.
    """
    try:
        job = describe(request["TrainingJobName"])
    except EstimatorsError:
        return None
    created = job["CreationTime"].timestamp()
    # The service's clock, where it gives one: ours may be minutes off.
    date = job.get("ResponseMetadata", {}).get("HTTPHeaders", {}).get("date")
    ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0
    is_new = created >= started + ahead - _CLOCK_SLACK and (lost or created >= started)
    sent = {member: request[member] for member in _IDENTIFYING if member in request}
    if "Environment" in job:
        sent["Environment"] = request.get("Environment", {})
    image = member_at(request, "AlgorithmSpecification.TrainingImage")
    return bool(is_new) and _within(
        {**sent, "AlgorithmSpecification": {"TrainingImage": image}}, job
    )


def _within(sent: Any, described: Any) -> bool:
    if isinstance(sent, dict) and isinstance(described, dict):
        return all(_within(value, described.get(key)) for key, value in sent.items())
    if isinstance(sent, list) and isinstance(described, list):
        return len(sent) == len(described) and all(map(_within, sent, described))
    return bool(sent == described)
