"""Where a job's code goes in S3."""

from __future__ import annotations

from typing import TYPE_CHECKING

from estimators._core.source import UploadedCode
from estimators._plan.source.files import is_archive, script_name
from estimators._util.s3_urls import kms_args, s3_path_join, split_s3_url

if TYPE_CHECKING:
    from estimators.estimator._base import EstimatorBase

ARCHIVE = "sourcedir.tar.gz"


def bucket_of(uri: object) -> str:
    return split_s3_url(str(uri)).bucket


def locate(estimator: EstimatorBase) -> UploadedCode:
    """Return the archive's URI, and the entry point's name in it."""
    folder = str(estimator.source_dir) if estimator.source_dir else None
    script = script_name(str(estimator.entry_point), folder)
    if folder and is_archive(folder):
        return UploadedCode(folder, script)
    if estimator._session.local_mode:
        root = estimator._default_output
    elif estimator.code_location:
        root = estimator.code_location
    elif estimator._asked("output_path") is None:
        root = str(estimator.output_path)
    else:  # as in v2: the top of the bucket, not the output's prefix
        root = f"s3://{bucket_of(estimator.output_path)}"
    return UploadedCode(s3_path_join(root, estimator._current_job_name, "source", ARCHIVE), script)


def encryption(estimator: EstimatorBase, uri: str | None) -> dict[str, str]:
    """Return the S3 arguments that encrypt the archive: the output's key serves in its bucket."""
    key = estimator.output_kms_key if bucket_of(uri) == bucket_of(estimator.output_path) else None
    return kms_args(key, by_default=estimator._session.settings.encrypt_repacked_artifacts)
