"""Settings that a `Session` carries."""

from __future__ import annotations

from dataclasses import dataclass

__all__ = ["SessionSettings"]


@dataclass(frozen=True)
class SessionSettings:
    """v2's session settings, accepted so that code which builds them keeps working."""

    encrypt_repacked_artifacts: bool = True
    local_download_dir: str | None = None
    include_jumpstart_tags: bool = True
