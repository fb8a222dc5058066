"""Taking S3 URLs apart and putting them together."""

from __future__ import annotations

import re

from estimators.exceptions import OptionError

_SCHEME = "s3://"


def parse_s3_url(url: object, option: str) -> tuple[str, str]:
    """Return the bucket and the key. `option` is what an error calls the URL."""
    if isinstance(url, str) and url.lower().startswith(_SCHEME):
        # Not urlparse: "?" and "#" are ordinary characters in a key.
        bucket, _, key = url[len(_SCHEME) :].partition("/")
        if bucket:
            return bucket, key.lstrip("/")
    raise OptionError(option, f"{url!r} is not an S3 URL.", "Write it as s3://bucket/key.")


def s3_path_join(*args: str | None, with_end_slash: bool = False) -> str:
    """Join parts with single slashes, skipping empty ones and keeping a leading scheme."""
    joined = "/".join(part for part in args if part)
    scheme = next((s for s in (_SCHEME, "file:///", "file://") if joined.startswith(s)), "")
    path = re.sub("/+", "/", joined[len(scheme) :]).strip("/")
    return scheme + path + ("/" if with_end_slash and path else "")


def kms_args(kms_key: str | None, *, by_default: bool = False) -> dict[str, str]:
    """Return the S3 arguments that encrypt with a key, or else `by_default` with S3's own."""
    key = {"SSEKMSKeyId": kms_key} if kms_key else {}
    return {"ServerSideEncryption": "aws:kms", **key} if kms_key or by_default else {}


def default_bucket_name(region: str, account: str) -> str:
    return f"sagemaker-{region}-{account}"
