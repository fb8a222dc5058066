"""Find the files to migrate, read them, and write them back."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from estimators._migrate.documents import DocumentError
from estimators._migrate.migration import Migration, migration_of
from estimators._migrate.package import OURS
from estimators._migrate.program import Remark

_SUFFIXES = (".py", ".ipynb")
_NOT_THE_USERS = ("__pycache__", "node_modules", "site-packages")
_IN_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


def files_under(paths: Iterable[Path]) -> list[Path]:
    """Return each file once. A link is followed only if it is named."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in _walk(path) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _walk(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        yield folder  # reading it fails too, and that is reported
        return
    for path in paths:
        if path.name.startswith(".") or path.name in _NOT_THE_USERS or os.path.islink(path):
            continue
        if not os.path.isdir(path):
            yield from [path] if path.suffix in _SUFFIXES else []
        elif not any(os.path.exists(path / name) for name in _IN_AN_ENVIRONMENT):
            yield from _walk(path)


def read(path: Path) -> tuple[bytes, Migration]:
    path.stat()
    if not path.is_file() or path.suffix not in _SUFFIXES:
        raise DocumentError("is not a .py file, a notebook or a folder that can be listed")
    content = path.read_bytes()
    migration = migration_of(content, notebook=path.suffix == ".ipynb")
    if migration.content is not None and (obstacle := _obstacle(path)):
        migration.leave_alone(Remark(None, 1, obstacle))
    return content, migration


def _obstacle(path: Path) -> str | None:
    for name in (f"{OURS}.py", f"{OURS}/__init__.py"):
        if os.path.exists(path.parent / name):
            return f"{path.parent / name} would be imported in place of this package. Rename it."
    status = path.stat()
    if status.st_nlink > 1:
        return "It has hard links, which would keep the old text."
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        return "It is read-only."
    return None


def replace(path: Path, old: bytes, new: bytes) -> None:
    """Swap a file's content in one step. A link to it, its mode and its owner stay."""
    real = Path(os.path.realpath(path))
    handle, draft = tempfile.mkstemp(prefix=".migrating-", dir=real.parent)
    try:
        with open(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        status = real.stat()
        with suppress(AttributeError, PermissionError):  # Windows, or somebody else's file
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copystat(real, draft)
        os.utime(draft)
        if real.read_bytes() != old:
            raise DocumentError("was changed meanwhile, so run the command again")
        os.replace(draft, real)
    finally:
        Path(draft).unlink(missing_ok=True)
