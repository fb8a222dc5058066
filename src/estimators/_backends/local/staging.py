"""Move a local job's files from and to S3."""

import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from estimators._backends.aws.clients import Clients
from estimators._backends.aws.storage import kms_args
from estimators._util.aws_errors import calling_aws
from estimators._util.home import local_path
from estimators._util.s3_urls import parse_s3_url, s3_path_join
from estimators.exceptions import OptionError

_THREADS = 8


def fetch_archive(clients: Clients, uri: str, target: Path) -> None:
    if path := local_path(uri):
        shutil.copyfile(path, target)
        return
    with calling_aws(f"download {uri}"):
        clients.get("s3").download_file(*parse_s3_url(uri, "source_dir"), str(target))


def fetch_inputs(clients: Clients, request: Mapping[str, Any], work: Path) -> None:
    """Download the channels and checkpoints that are in S3. Local ones stay where they are."""
    for channel in request.get("InputDataConfig", ()):
        source, name = channel["DataSource"]["S3DataSource"], channel["ChannelName"]
        if local_path(source["S3Uri"]):
            continue
        is_manifest = source["S3DataType"] == "ManifestFile"
        folder = work / "inputs" / name
        if not _download(clients, source["S3Uri"], folder, "inputs", is_manifest):
            message = f"Channel {name!r} is empty: nothing is at {source['S3Uri']}."
            raise OptionError("inputs", message, "Correct the URI.")
    uri = request.get("CheckpointConfig", {}).get("S3Uri")
    if uri and not local_path(uri):
        prefix = uri.rstrip("/") + "/"
        _download(clients, prefix, work / "checkpoints", "checkpoint_s3_uri", False)


def upload_folder(
    clients: Clients, folder: Path, uri: str, kms_key: str | None, since: float
) -> None:
    """Upload the files that were written at or after the time `since`."""
    bucket, prefix = parse_s3_url(uri, "output_path")
    with calling_aws(f"upload to {uri}"):
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.stat().st_ctime >= since:
                key = s3_path_join(prefix, path.relative_to(folder).as_posix())
                clients.get("s3").upload_file(str(path), bucket, key, kms_args(kms_key))


def _download(clients: Clients, uri: str, folder: Path, option: str, is_manifest: bool) -> int:
    from concurrent.futures import ThreadPoolExecutor

    folder.mkdir(parents=True)
    with calling_aws(f"download {uri}"), ThreadPoolExecutor(_THREADS) as pool:
        s3 = clients.get("s3")
        downloads = []
        for bucket, key, name in (_manifest if is_manifest else _listing)(s3, uri, option):
            path = folder / name.lstrip("/")
            if ".." in Path(name).parts:
                raise OptionError(option, f"The key {key!r} leaves its folder.", "Rename it.")
            path.parent.mkdir(parents=True, exist_ok=True)
            downloads.append(pool.submit(s3.download_file, bucket, key, str(path)))
        return len([download.result() for download in downloads])


def _listing(s3: Any, uri: str, option: str) -> Iterator[tuple[str, str, str]]:
    """Yield the bucket, key and local name of each object whose key starts as `uri` does."""
    bucket, prefix = parse_s3_url(uri, option)
    folder, parent = prefix.rstrip("/") + "/", prefix[: prefix.rfind("/") + 1]
    for page in s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        for key in (item["Key"] for item in page.get("Contents", ())):
            if not key.endswith("/"):
                yield bucket, key, key.removeprefix(folder if key.startswith(folder) else parent)


def _manifest(s3: Any, uri: str, option: str) -> list[tuple[str, str, str]]:
    bucket, key = parse_s3_url(uri, option)
    text = s3.get_object(Bucket=bucket, Key=key)["Body"].read()
    try:
        head, *names = json.loads(text)
        return [(*parse_s3_url(head["prefix"] + name, option), name) for name in names]
    except (ValueError, TypeError, KeyError):
        fix = 'Write it as [{"prefix": "s3://bucket/folder/"}, "name", ...].'
        raise OptionError(option, f"{uri} is not a manifest.", fix) from None
