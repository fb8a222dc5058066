"""Unpack a job's code. The archive may be one that the user made."""

import tarfile
from pathlib import Path


def unpack(path: Path, folder: Path) -> None:
    """Raise `tarfile.TarError` for a member that would land or point outside `folder`."""
    with tarfile.open(path) as archive:
        if hasattr(tarfile, "data_filter"):
            archive.extractall(folder, filter="data")
            return
        # Before Python 3.10.12 and 3.11.4. One at a time, so that earlier links count.
        root = folder.resolve()
        for member in archive:
            place = root / member.name
            target = (place.parent if member.issym() else root) / member.linkname
            is_inside = all(p.resolve().is_relative_to(root) for p in (place, target))
            if member.isdev() or not is_inside:
                raise tarfile.TarError(f"{member.name!r} is a device or leads outside the folder")
            member.mode = member.mode & 0o755 | (0o700 if member.isdir() else 0o600)
            member.uid, member.gid = root.stat().st_uid, root.stat().st_gid
            archive.extract(member, root, numeric_owner=True)
