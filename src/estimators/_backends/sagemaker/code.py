"""Put a job's code in S3.

Each job has its own object, as in v2. Where a session has sent the same code before, S3 copies
that object, so the code is neither packed nor sent again.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from estimators._backends.aws.bucket import DefaultBucket
from estimators._backends.aws.clients import Clients
from estimators._backends.aws.stream import UploadStream
from estimators._core.source import Source
from estimators._plan.source.archive import write_archive
from estimators._plan.source.packed import Packed, outline
from estimators._plan.source.progress import progress_bar
from estimators._util.aws_errors import calling_aws, error_code, is_denied
from estimators._util.objects import is_a
from estimators.exceptions import AWSError

_SOURCES_REMEMBERED = 8


@dataclass
class _Sent:
    """The last upload of sources with one outline."""

    #: Held while the code goes up, so that a sweep's other threads wait and then copy.
    lock: threading.Lock = field(default_factory=threading.Lock)
    #: What was packed, and the arguments that name its object as the source of a CopyObject.
    archive: tuple[Packed, dict[str, Any]] | None = None


class CodeStore:
    def __init__(self, clients: Clients, bucket: DefaultBucket) -> None:
        self._clients = clients
        self._bucket = bucket
        self._lock = threading.Lock()
        self._sent: OrderedDict[Hashable, _Sent] = OrderedDict()
        #: Not copied over, in case a store that speaks S3 ignores a copy's condition.
        self._written: set[str] = set()
        self._may_copy = True

    def put(
        self, source: Source, uri: str, encryption: Mapping[str, str], *, replace: bool
    ) -> bool:
        """Store the archive. Return False if an object is there and `replace` is not set."""
        sent = self._last_sent(source)
        may_copy = self._may_copy and not replace and uri not in self._written
        with sent.lock:
            archive = sent.archive
            if not (archive and archive[0].matches(source)):
                return self._upload(source, uri, encryption, replace, sent)
        if may_copy and self._copy(archive[1], uri, encryption):
            return True
        return self._upload(source, uri, encryption, replace, sent)

    def put_file(self, path: str, uri: str) -> None:
        with calling_aws(f"upload {path} to {uri}"), open(path, "rb") as file:
            self._clients.get("s3").put_object(Body=file, **self._target(uri))

    def _last_sent(self, source: Source) -> _Sent:
        key = outline(source)
        with self._lock:
            sent = self._sent.setdefault(key, _Sent())
            self._sent.move_to_end(key)
            if len(self._sent) > _SOURCES_REMEMBERED:
                self._sent.popitem(last=False)
        return sent

    def _upload(
        self, source: Source, uri: str, encryption: Mapping[str, str], replace: bool, sent: _Sent
    ) -> bool:
        target, packed = self._target(uri), Packed(source)
        try:
            with (
                calling_aws(f"upload the code to {uri}"),
                progress_bar("Uploading code", sum(file.size for file in source.files)) as progress,
                UploadStream(self._clients.get("s3"), target, encryption, replace) as stream,
            ):
                packed.digests = write_archive(source, stream, progress)
        except AWSError as error:
            if error_code(error) in ("PreconditionFailed", "ConditionalRequestConflict"):
                return False
            raise
        self._written.add(uri)
        place = {"Bucket": target["Bucket"], "Key": target["Key"]}
        sent.archive = packed, {"CopySource": place, "CopySourceIfMatch": stream.etag}
        return True

    def _copy(self, origin: dict[str, Any], uri: str, encryption: Mapping[str, str]) -> bool:
        """Return False for any failure: an upload then succeeds, or fails for a clearer reason."""
        try:
            with calling_aws(f"copy the code to {uri}"):
                self._clients.get("s3").copy_object(
                    **origin, **self._target(uri), **encryption, IfNoneMatch="*"
                )
        except AWSError as error:
            # A role may be allowed to write and not to read, and an older botocore has no
            # condition for a copy.
            if is_denied(error) or is_a(error, "ParamValidationError"):
                self._may_copy = False
            return False
        self._written.add(uri)
        return True

    def _target(self, uri: str) -> dict[str, Any]:
        return self._bucket.object_args(uri, "code_location")
