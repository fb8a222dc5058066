"""The folders that all hosts write to, and that outlive the job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from estimators._util.home import local_path
from estimators._util.s3_urls import s3_path_join


class SyncedFolder(NamedTuple):
    #: The config file that tells a script its container path.
    config: str
    uri: str
    #: The URI's own folder if it has one, and else one that is uploaded when the job ends.
    folder: Path


def synced_folders(request: Mapping[str, Any], work: Path) -> dict[str, SyncedFolder]:
    found = {}
    if uri := request.get("CheckpointConfig", {}).get("S3Uri"):
        found["checkpoints"] = ("checkpointconfig", uri)
    if root := request.get("TensorBoardOutputConfig", {}).get("S3OutputPath"):
        uri = s3_path_join(root, request["TrainingJobName"], "tensorboard-output")
        found["tensorboard"] = ("tensorboardoutputconfig", uri)
    return {
        name: SyncedFolder(config, uri, local_path(uri) or work / name)
        for name, (config, uri) in found.items()
    }
