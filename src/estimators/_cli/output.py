"""Results go to stdout and everything else to stderr. Expected errors become exit codes."""

import json
import sys
import warnings
from collections.abc import Callable
from datetime import datetime
from enum import Enum, IntEnum
from functools import wraps
from typing import Any, NoReturn

import typer

from estimators._spec.secrets import mask_text
from estimators.exceptions import (
    AWSError,
    CheckError,
    EstimatorsError,
    UnexpectedStatusException,
)


class Exit(IntEnum):
    ERRORS_FOUND = 1
    USAGE = 2
    JOB_FAILED = 3
    AWS = 4


class Format(str, Enum):
    text = "text"
    json = "json"


def leave(code: int) -> NoReturn:
    raise typer.Exit(int(code))


def print_json(value: Any) -> None:
    print(as_json(value, indent=2))


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(_plain(value), indent=indent, default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value - value != 0:  # JSON has no NaN and no infinity
        return str(value)
    return value.isoformat() if isinstance(value, datetime) else value


def say(message: object) -> None:
    from estimators._spec.text import printable

    lines = mask_text(str(message)).split("\n")
    print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                command(**arguments)
        except BrokenPipeError:
            raise
        except (EstimatorsError, OSError) as error:
            code = _exit_code(error)
            say(f"error: {error}")
            if arguments.get("format") == "json":
                print_json({"error": mask_text(str(error)), "exit_code": int(code)})
            leave(code)

    return guarded


def _exit_code(error: Exception) -> Exit:
    if isinstance(error, CheckError):
        return Exit.ERRORS_FOUND
    if isinstance(error, UnexpectedStatusException):
        return Exit.JOB_FAILED
    from_aws = any(cls.__module__.startswith("botocore") for cls in type(error).__mro__)
    return Exit.AWS if from_aws or isinstance(error, AWSError) else Exit.USAGE
