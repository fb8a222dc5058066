"""Turn botocore's errors into ours, without hiding them from `except ClientError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from estimators._util.secrets import mask_text
from estimators.exceptions import AWSError, EstimatorsError, catchable_as

_Error = TypeVar("_Error", bound=EstimatorsError)

_THROTTLES = frozenset(
    {"Throttling", "ThrottlingException", "TooManyRequestsException", "RequestLimitExceeded"}
    | {"SlowDown"}
)


def error_code(error: BaseException) -> str:
    """Return the service's code for an error, or "" if no answer came."""
    response = getattr(error, "response", None)
    return str(response.get("Error", {}).get("Code", "")) if isinstance(response, dict) else ""


def is_denied(error: BaseException) -> bool:
    return error_code(error) in ("AccessDenied", "AccessDeniedException", "403")


def is_throttle(error: BaseException) -> bool:
    return error_code(error) in _THROTTLES


def is_unanswered(error: BaseException) -> bool:
    """Whether the connection or the service failed, so that the call may or may not have run."""
    from botocore.exceptions import ConnectionError, HTTPClientError

    response = getattr(error, "response", None) or {}
    status = response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    return isinstance(error, ConnectionError | HTTPClientError) or status >= 500


def reworded(error: Exception, message: str, kind: type[_Error]) -> _Error:
    """Return an error of `kind` with our message that is also of `error`'s class."""
    theirs: Any = next(c for c in type(error).__mro__ if not issubclass(c, EstimatorsError))
    both = catchable_as(kind, theirs)
    ours = both.__new__(both)
    ours.__dict__.update(error.__dict__)
    ours.args = (mask_text(message),)
    return ours


@contextmanager
def calling_aws(action: str) -> Iterator[None]:
    """Raise what botocore raises as `AWSError`. `action` completes "Could not ..."."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except EstimatorsError:
        raise
    except (BotoCoreError, ClientError) as error:
        raise reworded(error, f"Could not {action}: {error}", AWSError) from None
