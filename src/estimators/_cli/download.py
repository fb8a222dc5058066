"""`estimators download`."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from estimators._cli.arguments import FormatOption, Job, Region, Where, session_of
from estimators._cli.output import Format, print_json, say
from estimators.exceptions import OptionError, UnexpectedStatusException


def download(
    job: Job,
    folder: Annotated[
        Path | None, typer.Argument(help="Where to put it; a folder named after the job.")
    ] = None,
    extract: Annotated[bool, typer.Option("--extract", help="Unpack the archive.")] = False,
    output: Annotated[
        bool, typer.Option("--output", help="Take /opt/ml/output/data, not the model.")
    ] = False,
    local: Where = None,
    region: Region = None,
    format: FormatOption = Format.text,
) -> None:
    """Download a job's model. No file is overwritten."""
    session = session_of(job, local)
    description = session.describe_training_job(job)
    status = description["TrainingJobStatus"]
    uri = description.get("ModelArtifacts", {}).get("S3ModelArtifacts")
    if status in ("InProgress", "Stopping"):
        raise OptionError("JOB", f"{job} is still running.", f"Wait: estimators logs -f {job}")
    if not uri:
        raise UnexpectedStatusException(f"{job} ended as {status} with no model.", [], status)
    parent, _, name = uri.rstrip("/").rpartition("/")
    name = name.replace("model", "output") if output else name
    target = folder or Path(job)
    with _scratch_in(target) as scratch:
        fetched = Path(scratch, "fetched")
        _fetch(session, f"{parent}/{name}", fetched)
        if name.endswith(".tar.gz"):
            fetched = _opened(fetched / name, f"{parent}/{name}", extract=extract)
        files = _move(fetched, target)
    if format == "json":
        print_json({"name": job, "files": files})
    elif files:
        print(*files, sep="\n")
    else:
        say(f"{name} is empty.")


@contextmanager
def _scratch_in(folder: Path) -> Iterator[str]:
    """Files land on the folder's own disk first, so that a failure leaves none half written."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
            yield scratch
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _fetch(session: Any, uri: str, folder: Path) -> None:
    from estimators._util.home import local_path
    from estimators.s3 import S3Downloader

    path = local_path(uri)
    if path and path.is_dir():
        shutil.copytree(path, folder, symlinks=True)
        return
    folder.mkdir()
    if path and path.exists():
        shutil.copy(path, folder)
        return
    warnings.filterwarnings("ignore", "Nothing was downloaded")  # here that is an error
    if path or not S3Downloader.download(uri, folder, sagemaker_session=session):
        raise OptionError("JOB", f"Nothing is at {uri}.", "The job may have saved nothing there.")


def _opened(archive: Path, uri: str, *, extract: bool) -> Path:
    """Check an archive, and return the folder that holds it, or its files if they are wanted."""
    from estimators._plan.source.unpack import DamagedArchiveError, verify

    try:
        if extract:
            return _unpacked(archive)
        verify(archive)
    except DamagedArchiveError as error:
        fix = f"Nothing was kept. To salvage what is left, copy {uri} with another tool."
        raise OptionError("JOB", f"{error}.", fix) from None
    return archive.parent


def _unpacked(archive: Path) -> Path:
    import tarfile

    from estimators._plan.source.unpack import unpack, verify

    folder = archive.parent.with_name("unpacked")
    folder.mkdir()  # an empty archive would not make it
    try:
        unpack(archive, folder)
    except (tarfile.TarError, KeyError) as error:
        verify(archive)  # damage can look like any other fault of an archive
        reason = str(error).partition("\n")[0].rstrip(":")
        message = f"{archive.name} cannot be unpacked: {reason}."
        raise OptionError("--extract", message, "Download it as it is.") from None
    return folder


def _move(source: Path, target: Path) -> list[str]:
    from estimators._util.text import printable

    entries = sorted(source.iterdir())
    for entry in entries:
        if (target / entry.name).exists() or (target / entry.name).is_symlink():
            raise OptionError("FOLDER", f"{target / entry.name} exists.", "Name another folder.")
    return [printable(str(entry.rename(target / entry.name))) for entry in entries]
