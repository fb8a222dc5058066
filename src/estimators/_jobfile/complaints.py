"""Put pydantic's complaints about a part of a job file in the file's own terms."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from estimators._checks.jobfile import BAD_STRUCTURE
from estimators._spec.findings import Finding


class _Complaint(NamedTuple):
    #: The keys and indices that lead to the value, and the branches of unions that were tried.
    at: tuple[str | int, ...]
    branch: tuple[str | int, ...]
    problem: Mapping[str, Any]


def explained(key: str, value: Any, error: ValidationError) -> Iterator[Finding]:
    """A union complains once for each branch. Keep, for each item, the branch that came closest."""
    items: dict[object, dict[object, list[_Complaint]]] = {}
    for complaint in (_split(value, problem) for problem in error.errors()):
        item = complaint.at[:1] if key in ("inputs", "rules", "guards") else ()
        items.setdefault(item, {}).setdefault(complaint.branch, []).append(complaint)
    if len(items) > 1:
        items.pop((), None)
    for branches in items.values():
        for at, _, problem in min(branches.values(), key=_distance):
            where = ".".join(map(str, at)) or "The value"
            if problem["type"] == "missing":
                yield BAD_STRUCTURE(key, f"{where} lacks {problem['loc'][-1]}.", "Add it.", at)
            elif problem["type"] == "extra_forbidden":
                yield BAD_STRUCTURE(key, f"There is no key {at[-1]!r} here.", at=at)
            else:
                yield BAD_STRUCTURE(key, f"{where}: {problem['msg']}.", at=at)


def _split(value: Any, problem: Mapping[str, Any]) -> _Complaint:
    at, branch = [], []
    for step in problem["loc"][: -1 if problem["type"] == "missing" else None]:
        if step in value if isinstance(value, dict) else isinstance(step, int):
            value = value[step]
            at.append(step)
        else:
            branch.append(step)
    return _Complaint(tuple(at), tuple(branch), problem)


def _distance(complaints: list[_Complaint]) -> tuple[int, int]:
    """A branch that looked inside the value is closer than one that refused it whole."""
    depth = max(len(c.at) + (c.problem["type"] == "missing") for c in complaints)
    return -depth, len(complaints)
