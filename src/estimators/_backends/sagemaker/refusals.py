"""What a refusal means when a job of any kind is described or stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from estimators._backends.aws.clients import Clients
from estimators._util.aws_errors import calling_aws, error_code, reworded
from estimators.exceptions import AWSError, NoJobError


def is_missing(error: Exception) -> bool:
    """The model says ResourceNotFound, but the service says so in a ValidationException."""
    text = str(error).lower()
    said = "not found" in text or "could not find" in text
    code = error_code(error)
    return code == "ResourceNotFound" or (code == "ValidationException" and said)


@contextmanager
def must_exist(noun: str, name: str, clients: Clients) -> Iterator[None]:
    """Turn the `AWSError` for a job that is not there into a `NoJobError`."""
    try:
        yield
    except AWSError as error:
        if not is_missing(error):
            raise
        message = f"There is no {noun} {name!r} in {clients.region}."
        raise reworded(error, message, NoJobError) from None


@contextmanager
def stopping(job: str, is_past_stopping: Callable[[], bool]) -> Iterator[None]:
    """Surround a stop call. AWS refuses it for a job that is ending anyway, which is no error."""
    try:
        with calling_aws(f"stop the {job}"):
            yield
    except AWSError as error:
        refused = error_code(error) in ("ValidationException", "ResourceNotFound")
        if not (refused and is_past_stopping()):
            raise
