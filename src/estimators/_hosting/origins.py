"""Read an archive, from S3 or from this machine, as one stream."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from estimators._util.aws_errors import calling_aws
from estimators.exceptions import AWSError, OptionError

if TYPE_CHECKING:
    from estimators.session import Session

_RESUMES = 4


def local_file(uri: object) -> str | None:
    """Return the path behind a file:// URI or a bare path, and None for anything else."""
    if not isinstance(uri, str) or ("://" in uri and not uri.startswith("file://")):
        return None
    return uri.removeprefix("file://")


class Origin:
    """An archive that goes into an upload. It is only ever read."""

    def __init__(self, session: Session, option: str, uri: str) -> None:
        self._session = session
        self.option = option
        self.uri = uri
        self._path = local_file(uri)

    @cached_property
    def state(self) -> tuple[int, str]:
        """Its size, and something that changes with its content."""
        if self._path is not None:
            with self._reading():
                status = os.stat(self._path)
            return status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns}"
        with calling_aws(f"read {self.uri}, the {self.option}"):
            head = self._session.s3_client.head_object(**self._place)
        return head["ContentLength"], head["ETag"]

    @cached_property
    def _place(self) -> dict[str, str]:
        return self._session._bucket.object_args(self.uri, self.option)

    @contextmanager
    def open(self, progress: Callable[[int], None]) -> Iterator[Any]:
        with closing(_Reader(self, progress)) as reader:
            yield reader

    def from_offset(self, offset: int) -> Any:
        if self._path is not None:
            return open(self._path, "rb")  # a file's reading is never resumed
        rest = {"Range": f"bytes={offset}-"} if offset else {}
        reply = self._session.s3_client.get_object(**self._place, IfMatch=self.state[1], **rest)
        return reply["Body"]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with calling_aws(f"read {self.uri}, the {self.option}"):
                yield
        except AWSError:  # botocore's timeouts are OSErrors too
            raise
        except OSError as error:
            message = f"{self._path} cannot be read ({error.strerror})."
            raise OptionError(self.option, message, "Give the path of a .tar.gz file.") from None


class _Reader:
    """A download of gigabytes outlives some connections, so it goes on where one broke."""

    def __init__(self, origin: Origin, progress: Callable[[int], None]) -> None:
        self._origin = origin
        self._progress = progress
        self._body: Any = None
        self._offset = 0

    def read(self, size: int) -> bytes:
        from botocore.exceptions import HTTPClientError, IncompleteReadError

        if self._offset >= self._origin.state[0]:
            return b""
        with self._origin._reading():
            for tries_left in reversed(range(_RESUMES + 1)):
                if self._body is None:
                    self._body = self._origin.from_offset(self._offset)
                try:
                    data: bytes = self._body.read(size)
                    break
                except (HTTPClientError, IncompleteReadError):
                    self.close()
                    if not tries_left:
                        raise
        self._offset += len(data)
        self._progress(len(data))
        return data

    def close(self) -> None:
        body, self._body = self._body, None
        if body is not None:
            body.close()
