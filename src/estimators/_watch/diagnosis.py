"""Say why a job failed or hangs, from the end of each host's log and from its status."""

import re
import textwrap
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from estimators._spec.tracebacks import RANK, last_traceback
from estimators._watch.events import Description, Line, Observer

TAIL_LINES = 400
_LONGEST_LINE = 8000
_LAST_FEW = 20
_SHOWN_TRACEBACK = 16
_ERROR = re.compile(
    r"\w*(Error|Exception)\b|\b(ERROR|FATAL|error:)|^Killed$|Segmentation fault|Watchdog"
)


class Signature(NamedTuple):
    id: str
    all: list[str]
    cause: str
    fix: str
    example: str
    fatal: bool = False
    flood: int = 0


@cache
def signatures() -> list[Signature]:
    import yaml

    text = (Path(__file__).with_name("data") / "signatures.yaml").read_text(encoding="utf-8")
    return [Signature(**entry) for entry in yaml.safe_load(text)]


@dataclass(frozen=True)
class Diagnosis:
    #: The first host to fail.
    host: str | None
    traceback: list[str]
    signature: Signature | None
    evidence: list[str]

    def text(self, *, with_traceback: bool = True) -> str:
        rows = [f"First to fail: {self.host}"] if self.host else []
        if self.traceback and with_traceback:
            start, *frames = self.traceback
            cut = ["  ..."] if len(frames) > _SHOWN_TRACEBACK else []
            rows.append(
                textwrap.indent("\n".join([start, *cut, *frames[-_SHOWN_TRACEBACK:]]), "  ")
            )
        if not self.signature:
            return "\n".join([*rows, "No known cause matches."])
        rows.append(f"Likely cause: {self.signature.cause}")
        rows += [f"Evidence: {line}" for line in self.evidence]
        return "\n".join([*rows, f"Fix: {self.signature.fix}"])


class Evidence(Observer):
    """Keeps the last lines of each host, and the job's description."""

    wants_lines = True

    def __init__(self) -> None:
        self._tails: dict[str, deque[tuple[int, str]]] = {}
        self._description: Description = {}

    def on_description(self, description: Description) -> None:
        self._description = description

    def on_line(self, line: Line) -> None:
        if line.host not in self._tails:
            self._tails[line.host] = deque(maxlen=TAIL_LINES)
        if line.text:
            self._tails[line.host].append((line.timestamp, line.text[-_LONGEST_LINE:]))

    def diagnose(self, *, silent: bool = False) -> Diagnosis:
        """`silent` says that the job is known or thought to hang."""
        hosts = [_Host(name, tail) for name, tail in self._tails.items()]
        failed = sorted(
            (h for h in hosts if h.failed_at is not None), key=lambda h: h.failed_at or 0
        )
        status = _Host("", [(0, row) for row in _status_rows(self._description)], is_status=True)
        # Of two causes, the first host's wins: the others tend to fail because it did.
        places = [*failed[:1], status, *failed[1:], *(h for h in hosts if h not in failed)]
        # A traceback that nothing explains is a better lead than how other hosts took it.
        if failed and failed[0].traceback and not silent:
            places = [failed[0], status]
        found: tuple[Signature | None, list[str]] = next(
            (
                (signature, evidence)
                for place in places
                for signature in signatures()
                if (evidence := place.evidence_for(signature, silent))
            ),
            (None, []),
        )
        traceback = next((host.traceback for host in [*failed, status] if host.traceback), [])
        return Diagnosis(failed[0].name or None if failed else None, traceback, *found)


class _Host:
    def __init__(self, name: str, tail: Sequence[tuple[int, str]], is_status: bool = False) -> None:
        self.name = name
        by_rank: dict[str, list[str]] = {}
        self._timed = []
        for timestamp, text in tail:
            for rank, row in _rows(text):
                by_rank.setdefault(rank, []).append(row)
                self._timed.append((timestamp, row))
        self._lines = [row for _, row in self._timed]
        # Ranks write at once, so each one's traceback is read from its own lines.
        self.traceback = last_traceback(row for rank in sorted(by_rank) for row in by_rank[rank])
        ending = self._from_error() if self.traceback else self._timed[-_LAST_FEW:]
        self._ending = self._lines if is_status else [row for _, row in ending]
        self.failed_at = next(
            (t for t, row in ending if self.traceback or _ERROR.search(row)), None
        )

    def _from_error(self) -> list[tuple[int, str]]:
        """Return the traceback's error and all that follows: a message can have many lines."""
        starts = [i for i, row in enumerate(self._lines) if row == self.traceback[-1]]
        return self._timed[starts[-1] if starts else 0 :]

    def evidence_for(self, signature: Signature, silent: bool) -> list[str]:
        lines = self._ending if signature.fatal else self._lines
        matches = [[line for line in lines if re.search(p, line)] for p in signature.all]
        if not all(matches):
            return []
        if signature.flood:
            is_last = any(line in matches[0] for line in lines[-_LAST_FEW:])
            if not (silent and is_last and len(matches[0]) >= signature.flood):
                return []
        excerpts = (_excerpt(found[-1], p) for found, p in zip(matches, signature.all, strict=True))
        return list(dict.fromkeys(excerpts))


def _rows(text: str) -> Iterator[tuple[str, str]]:
    """Split a line in which a launcher has run several together. Yield each with its rank."""
    for line in text.split("\n"):
        ranks = ["", *(re.sub(r"<\w+>", "", prefix[0]).strip() for prefix in RANK.finditer(line))]
        for rank, row in zip(ranks, RANK.split(line), strict=True):
            if row.strip():
                yield rank, row.rstrip()


def _excerpt(line: str, pattern: str, width: int = 240) -> str:
    match = re.search(pattern, line)
    start = max(0, (match.start() if match and len(line) > width else 0) - width // 4)
    return ("..." if start else "") + line[start : start + width].strip()


def _status_rows(description: Description) -> Iterator[str]:
    yield str(description.get("FailureReason") or "")
    phases: list[Any] = [*(description.get("SecondaryStatusTransitions") or ())]
    for phase in phases:
        # Only the last message: a wait for capacity that ended well explains nothing.
        message = phase.get("StatusMessage", "") if phase is phases[-1] else ""
        yield f"Status {phase.get('Status')} {message}"
    yield f"Status {description.get('SecondaryStatus')}"
