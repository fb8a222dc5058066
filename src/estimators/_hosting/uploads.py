"""The archives that a model needs in S3. No object there is ever replaced.

An endpoint fetches its archive again for each new instance, so replacing one would change a
running endpoint, and the key could be that of the user's only copy of a model.
"""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.storage import kms_args
from estimators._backends.aws.stream import UploadStream
from estimators._core.source import Source
from estimators._hosting.origins import Origin
from estimators._hosting.repack import Archive, repacked
from estimators._plan.source.archive import write_archive
from estimators._plan.source.gzip_stream import BLOCK, compress
from estimators._plan.source.packed import digest_of
from estimators._plan.source.progress import progress_bar
from estimators._util.aws_errors import calling_aws, error_code
from estimators.exceptions import AWSError

if TYPE_CHECKING:
    from estimators.session import Session

#: In an object's metadata: what it was made of.
_MARK = "estimators-inputs"


@dataclass
class Upload:
    """One archive: `source` packed, `archive` copied, or both merged with `code`."""

    session: Session
    uri: str
    kms_key: str | None
    source: Source | None = None
    archive: Origin | None = None
    code: Origin | None = None
    replaces_code: bool = False
    _is_there: bool = field(default=False, init=False)

    def settle(self) -> None:
        """Keep `uri` if it is free or holds this archive already, and else move beside it."""
        if self._found_mark() not in ("free", self._mark):
            folder, name = posixpath.split(self.uri)
            self.uri = f"{folder}/{self._mark[:16]}/{name}"
            self._found_mark()

    def send(self) -> bool:
        """Store the archive. Return False if it was there already."""
        if self._is_there:
            return False
        origins = [origin for origin in (self.archive, self.code) if origin]
        size = sum(origin.state[0] for origin in origins)
        if self.source and not origins:
            size = sum(file.size for file in self.source.files)
        arguments = {**self._encryption, "Metadata": {_MARK: self._mark}}
        try:
            with (
                calling_aws(f"upload {self.uri}"),
                progress_bar(f"Uploading {posixpath.basename(self.uri)}", size) as progress,
                UploadStream(self.session.s3_client, self._target, arguments, False) as stream,
            ):
                self._write(stream, progress)
        except AWSError as error:
            # A role may be allowed to write and not to read. This key names its content.
            if error_code(error) == "PreconditionFailed" and self._mark[:16] in self.uri:
                return False
            raise
        return True

    def _write(self, stream: UploadStream, progress: Callable[[int], None]) -> None:
        def readable(origin: Origin) -> Archive:
            return Archive(origin.option, origin.uri, partial(origin.open, progress))

        if self.source and self.archive:
            code = readable(self.code) if self.code else None
            pieces = repacked(
                readable(self.archive), code, self.source, replaces_code=self.replaces_code
            )
            compress(pieces, stream.write)
        elif self.source:
            write_archive(self.source, stream, progress)
        elif self.archive:
            with self.archive.open(progress) as file:
                while chunk := file.read(BLOCK):
                    stream.write(chunk)

    @cached_property
    def _mark(self) -> str:
        origins = [origin and (origin.uri, origin.state) for origin in (self.archive, self.code)]
        files = self.source and [
            self.source.script,
            *((e.name, e.executable, e.is_folder or digest_of(e)) for e in self.source.entries),
        ]
        inputs = (origins, files, self.replaces_code, self._encryption)
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()

    def _found_mark(self) -> str:
        mark = self._mark
        try:
            with calling_aws(f"look at {self.uri}"):
                head = self.session.s3_client.head_object(**self._target)
        except AWSError as error:
            if error_code(error) in ("404", "NoSuchKey", "NoSuchBucket"):
                return "free"
            if error_code(error) in ("403", "AccessDenied"):
                return "unknown"
            raise
        found = str(head.get("Metadata", {}).get(_MARK))
        self._is_there = found == mark
        return found

    @property
    def _target(self) -> dict[str, Any]:
        return self.session._bucket.object_args(self.uri, "code_location")

    @property
    def _encryption(self) -> dict[str, str]:
        by_default = self.session.settings.encrypt_repacked_artifacts
        return kms_args(self.kms_key) or ({"ServerSideEncryption": "aws:kms"} if by_default else {})
