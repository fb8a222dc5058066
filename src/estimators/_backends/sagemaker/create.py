"""Create a job, a model or an endpoint exactly once.

SageMaker's create calls have no idempotency token, so the name is the only guard against a second
one, and the only way to find one whose reply was lost.
"""

import re
import sys
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from estimators._util.aws_errors import calling_aws, error_code, is_unanswered, reworded
from estimators._util.mappings import member_at
from estimators._util.secrets import mask_text, secrets_of
from estimators.exceptions import AWSError, EstimatorsError, _warn

Send = Callable[..., object]
Describe = Callable[[str], dict[str, Any]]

_MONITORING = ("DebugHookConfig", "ProfilerConfig")
_NAMES_MONITORING = re.compile(r"debugger|debughook|profiler", re.IGNORECASE)
_CLOCK_SLACK = 5


class Kind(NamedTuple):
    """A kind of thing that is created by name."""

    noun: str
    #: The API's word for it, as in Create<resource> and <resource>Name.
    resource: str
    #: The option that the user names it with.
    option: str
    #: Dotted members, enough to tell two apart. Describe adds defaults to others, or drops them.
    identifying: tuple[str, ...]
    #: Code that looks for one, with {name} in it.
    lookup: str


TRAINING_JOB = Kind(
    "job",
    "TrainingJob",
    "job_name",
    (
        *("RoleArn", "HyperParameters", "OutputDataConfig", "InputDataConfig"),
        "AlgorithmSpecification.TrainingImage",
    ),
    'Estimator.attach("{name}")',
)


def create_job(
    send: Send, request: Mapping[str, Any], describe: Describe, *, may_drop_monitoring: bool
) -> Mapping[str, Any]:
    """Return the request that AWS accepted."""
    try:
        create_once(TRAINING_JOB, send, request, describe)
    except AWSError as error:
        # Debugger is closed to new accounts, and how AWS tells them so is not known.
        reply = getattr(error, "response", None) or {}
        text = reply.get("Error", {}).get("Message", "").replace(request["TrainingJobName"], "")
        named = _NAMES_MONITORING.search(re.sub(r"(arn:|s3://)\S+", "", text))
        if not (may_drop_monitoring and named and set(_MONITORING) & set(request)):
            raise
        without = {k: v for k, v in request.items() if k not in _MONITORING}
        create_once(TRAINING_JOB, send, without, describe)
        _warn(
            f"AWS refused the default debugger and profiler, so the job runs without them. Pass "
            f"debugger_hook_config=False and disable_profiler=True to leave them out. ({error})"
        )
        return without
    return request


def name_taken(
    name: str, error: Exception | None = None, client: Any = None, kind: Kind = TRAINING_JOB
) -> AWSError:
    """Return the error for a name in use, as the service gives it if `error` is None."""
    from botocore.exceptions import ClientError

    one = f"{'An' if kind.noun[0] in 'aeiou' else 'A'} {kind.noun}"
    message = (
        f"{kind.option}: {one} named {name} exists already. Use another name, or leave it out."
    )
    reply = {"Error": {"Code": "ResourceInUse", "Message": message}}
    cls = client.exceptions.ResourceInUse if client else ClientError
    return reworded(error or cls(reply, f"Create{kind.resource}"), message, AWSError)


def is_someone_elses(error: AWSError) -> bool:
    """Whether the name is taken by a job that is surely not ours, so another name is safe."""
    return _is_in_use(error) and not may_be_ours(error)


def may_be_ours(error: BaseException) -> bool:
    """Whether the call that failed with this error may have created something all the same."""
    return bool(getattr(error, "_may_be_ours", False))


def create_once(kind: Kind, send: Send, request: Mapping[str, Any], describe: Describe) -> None:
    """Call `send(**request)`. A lost reply is no failure if `describe(name)` shows our request.

    `describe` raises one of our errors if there is nothing of that name.
    """
    name, started = request[f"{kind.resource}Name"], time.time()
    hint = f"The {kind.noun} may exist all the same: check with {kind.lookup.format(name=name)}."
    try:
        with calling_aws(f"create the {kind.noun} {name}"):
            send(**request)
    except KeyboardInterrupt:
        print(f"Interrupted while the {kind.noun} was being created. {hint}", file=sys.stderr)
        raise
    except AWSError as error:
        in_use = _is_in_use(error)
        reply = getattr(error, "response", None) or {}
        resent = reply.get("ResponseMetadata", {}).get("RetryAttempts", 0) > 0
        lost = is_unanswered(error) or (in_use and resent)
        ours = (in_use or lost) and _is_ours(kind, request, describe, started, lost)
        if ours:
            return
        if in_use and not (lost and ours is None):
            raise name_taken(name, error, kind=kind) from None
        message = mask_text(f"{error} {hint}" if lost else str(error), secrets_of(request))
        if error_code(error) == "ResourceLimitExceeded":
            message += "\nFix: Free some of this quota, or ask for more in Service Quotas."
        failure = reworded(error, message, AWSError)
        vars(failure)["_may_be_ours"] = lost
        raise failure from None


def _is_in_use(error: AWSError) -> bool:
    """Jobs have an error code for a taken name. Models and endpoints say so in words."""
    said = (getattr(error, "response", None) or {}).get("Error", {}).get("Message", "")
    code = error_code(error)
    return code == "ResourceInUse" or (code == "ValidationException" and "already existing" in said)


def _is_ours(
    kind: Kind, request: Mapping[str, Any], describe: Describe, started: float, lost: bool
) -> bool | None:
    """Whether the job of this name is what we sent, and was made since we began to send it.

    Unless a reply is known to be `lost`, our own clock must agree to that as well. None means
    that the job could not be looked at.
    """
    try:
        job = describe(request[f"{kind.resource}Name"])
    except EstimatorsError:
        return None
    created = job["CreationTime"].timestamp()
    # The service's clock, where it gives one: ours may be minutes off.
    date = job.get("ResponseMetadata", {}).get("HTTPHeaders", {}).get("date")
    ahead = parsedate_to_datetime(date).timestamp() - time.time() if date else 0
    is_new = created >= started + ahead - _CLOCK_SLACK and (lost or created >= started)
    members = (*kind.identifying, *(["Environment"] if "Environment" in job else []))
    pairs = [(member_at(request, member), member_at(job, member)) for member in members]
    return bool(is_new) and all(sent is None or _within(sent, found) for sent, found in pairs)


def _within(sent: Any, described: Any) -> bool:
    if isinstance(sent, dict) and isinstance(described, dict):
        return all(_within(value, described.get(key)) for key, value in sent.items())
    if isinstance(sent, list) and isinstance(described, list):
        return len(sent) == len(described) and all(map(_within, sent, described))
    return bool(sent == described)
