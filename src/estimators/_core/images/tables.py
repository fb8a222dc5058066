"""Read the tables in data/, which scripts/refresh_images.py writes."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

__all__ = ["Row", "Scope", "Table", "load", "names", "registries"]

_DATA = Path(__file__).with_name("data")


class Row(NamedTuple):
    """Images that exist for every combination of `versions`, `bases` and `pythons`."""

    versions: list[str]
    bases: list[str]
    pythons: list[str]
    repository: str
    tags: dict[str, str]  # Templates, by processor.
    container_version: str | None  # "appended" to the tag, "ignored", or None if it is refused.
    accounts: dict[str, str]  # By region.


class Scope(NamedTuple):
    default: str
    sole: bool  # v2 knows one release, the first row's, which may answer for other versions.
    rows: list[Row]


class Table(NamedTuple):
    default_scope: str | None
    scopes: dict[str, Scope]


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _DATA.glob("[a-z]*.json")))


@cache
def registries() -> dict[str, dict[str, str]]:
    """Return the region-to-account maps that the tables share."""
    return dict(_read("_registries"))


@cache
def load(name: str) -> Table:
    stored = _read(name)
    accounts = [
        {
            region: account
            for region, account in registries()[entry["registry"]].items()
            if region not in entry["except"]
        }
        for entry in stored["regions"]
    ]

    def row(entry: dict[str, Any]) -> Row:
        return Row(
            versions=entry["versions"],
            bases=entry.get("bases", []),
            pythons=entry.get("pythons", []),
            repository=entry["repository"],
            tags=entry["tags"],
            container_version=entry.get("container_version"),
            accounts=accounts[entry["regions"]],
        )

    scopes = {
        key: Scope(scope["default"], scope["sole"], [row(entry) for entry in scope["rows"]])
        for key, scope in stored["scopes"].items()
    }
    return Table(stored["default_scope"], scopes)


def _read(name: str) -> Any:
    return json.loads((_DATA / f"{name}.json").read_bytes())
