"""Compare framework versions, so that "2.6" and "2.6.0" are the same."""

import re


def release(version: object) -> tuple[int, ...] | None:
    """Return (2, 6, 0) for "2.6", (1, 7, 0) for "1.7-1", and None for what is no version."""
    match = re.match(r"\d{1,9}(\.\d{1,9})*", version) if isinstance(version, str) else None
    return (*map(int, match[0].split(".")), 0, 0)[:3] if match else None


def at_least(version: object, *lowest: int) -> bool:
    """Whether the version is known and no older than `lowest`."""
    known = release(version)
    return known is not None and known >= lowest


def below(version: object, *limit: int) -> bool:
    """Whether the version is known and older than `limit`."""
    known = release(version)
    return known is not None and known < limit
