"""Put a job's code in S3."""

from collections.abc import Mapping
from typing import Any

from estimators._aws.bucket import DefaultBucket
from estimators._aws.clients import Clients
from estimators._aws.errors import calling_aws, error_code
from estimators._aws.stream import UploadStream
from estimators._aws.urls import parse_s3_url
from estimators._source.archive import write_archive
from estimators._spec.source import Source
from estimators.exceptions import AWSError


class CodeStore:
    def __init__(self, clients: Clients, bucket: DefaultBucket) -> None:
        self._clients = clients
        self._bucket = bucket

    def put(
        self, source: Source, uri: str, encryption: Mapping[str, str], *, replace: bool
    ) -> bool:
        """Upload the archive. Return False if an object is there and `replace` is not set."""
        try:
            with (
                calling_aws(f"upload the code to {uri}"),
                UploadStream(
                    self._clients.get("s3"), self._target(uri), encryption, replace
                ) as out,
            ):
                write_archive(source, out)
        except AWSError as error:
            if error_code(error) in ("PreconditionFailed", "ConditionalRequestConflict"):
                return False
            raise
        return True

    def put_file(self, path: str, uri: str) -> None:
        with calling_aws(f"upload {path} to {uri}"), open(path, "rb") as file:
            self._clients.get("s3").put_object(Body=file, **self._target(uri))

    def _target(self, uri: str) -> dict[str, Any]:
        bucket, key = parse_s3_url(uri, "code_location")
        return {"Bucket": bucket, "Key": key, **self._bucket.owner_args(bucket)}
