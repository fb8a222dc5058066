"""Write a stream of unknown length to S3, in bounded memory."""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from types import TracebackType
from typing import Any

_PART_SIZE = 8 << 20
_PARTS_IN_FLIGHT = 4
#: S3 takes 10,000 parts, so parts double in size after every so many.
_PARTS_PER_SIZE = 2000


class UploadStream:
    """A file to write to. The object appears when the `with` block ends, or not at all.

    A short stream takes one call. A long one goes up in parts while it is being written.

    Args:
        target: the Bucket, Key and any ExpectedBucketOwner.
        encryption: arguments for the new object, which may hold its Metadata too.
        replace: whether an object that is there may be overwritten.
    """

    def __init__(
        self, client: Any, target: Mapping[str, Any], encryption: Mapping[str, Any], replace: bool
    ) -> None:
        self._client = client
        self._target = target
        self._encryption = encryption
        self._condition = {} if replace else {"IfNoneMatch": "*"}
        self._buffer = bytearray()
        self._upload: dict[str, Any] = {}
        self._pool = ThreadPoolExecutor(_PARTS_IN_FLIGHT)
        self._sending: deque[Future[dict[str, Any]]] = deque()
        self._parts: list[dict[str, Any]] = []
        #: The ETag of the finished object.
        self.etag = ""

    def __enter__(self) -> "UploadStream":
        return self

    def write(self, data: bytes, /) -> int:
        self._buffer += data
        if len(self._buffer) >= _PART_SIZE << (len(self._parts) // _PARTS_PER_SIZE):
            self._send_part()
        return len(data)

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.etag = self._finish()["ETag"]
        finally:
            self._pool.shutdown(cancel_futures=True)
            if self._upload and not self.etag:
                # Parts are billed until the upload is aborted. The first error is the one to tell.
                with suppress(Exception):
                    self._client.abort_multipart_upload(**self._upload)

    def _finish(self) -> Any:
        if not self._upload:
            return self._client.put_object(
                Body=bytes(self._buffer), **self._target, **self._encryption, **self._condition
            )
        if self._buffer:
            self._send_part()
        parts = self._parts + [sending.result() for sending in self._sending]
        return self._client.complete_multipart_upload(
            MultipartUpload={"Parts": parts}, **self._upload, **self._condition
        )

    def _send_part(self) -> None:
        if not self._upload:
            # Left alone, botocore adds a checksum to each part that S3 was not told to expect.
            config = self._client.meta.config
            summed = getattr(config, "request_checksum_calculation", None) == "when_supported"
            checksum = {"ChecksumAlgorithm": "CRC32"} if summed else {}
            started = self._client.create_multipart_upload(
                **self._target, **self._encryption, **checksum
            )
            self._upload = {**self._target, "UploadId": started["UploadId"]}
        if len(self._sending) == _PARTS_IN_FLIGHT:
            self._parts.append(self._sending[0].result())
            self._sending.popleft()
        number = len(self._parts) + len(self._sending) + 1
        self._sending.append(self._pool.submit(self._put_part, number, bytes(self._buffer)))
        self._buffer.clear()

    def _put_part(self, number: int, body: bytes) -> dict[str, Any]:
        reply = self._client.upload_part(PartNumber=number, Body=body, **self._upload)
        return {"PartNumber": number} | {
            k: reply[k] for k in ("ETag", "ChecksumCRC32") if k in reply
        }
