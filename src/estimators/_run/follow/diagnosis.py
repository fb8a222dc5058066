"""Say why a job failed or hangs, from the end of each host's log and from its status."""

import re
import textwrap
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from estimators._core.kinds import Description
from estimators._run.follow.events import Line, Observer
from estimators._util.tracebacks import RANK, START, is_a_launchers, last_traceback, rows_of

TAIL_LINES = 400
_HELD_LINES = 100
_LONGEST_LINE = 8000
_LAST_FEW = 20
_SHOWN_TRACEBACK = 16
#: A host that went on to report progress so many times has survived whatever came before.
_SURVIVED = 10
_PROGRESS = re.compile(
    r"(?i:(?<![a-z-])(?:epoch|step|iter|iteration|batch)|loss)['\"=:# \[]{1,4}\d|it/s|s/it"
)
_SUCCESS = "Reporting training SUCCESS"
_ERROR = re.compile(
    r"[a-zA-Z](Error|Exception)(:|$)|\b(ERROR|FATAL)\b|: error: |\bKilled\b|Segmentation fault"
    r"|Watchdog caught"
)
#: A line that a logger marks as less than an error, and the toolkit's echo of the settings.
_HARMLESS = re.compile(r'.{0,100}?(\b(INFO|DEBUG|WARNING)\b|Warning: |: [IW] )|SM_\w+=|\s*"\w+": ')
_FOLDED = re.compile(r"\((\d{1,9}) more like this\) ")


class Signature(NamedTuple):
    id: str
    all: list[str | list[str]]
    cause: str
    fix: str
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


class _Tail:
    """A host's last lines, and a dead rank's traceback that the other ranks have scrolled away."""

    def __init__(self) -> None:
        self._lines: deque[tuple[int, str]] = deque()
        self._held: list[tuple[int, str]] = []
        self._rank = ""
        self._progress = 0

    def add(self, timestamp: int, text: str) -> None:
        self._lines.append((timestamp, text))
        if len(self._lines) <= TAIL_LINES:
            return
        _, old = line = self._lines.popleft()
        if not self._held and START in old and (rank := RANK.match(old)):
            self._held, self._rank, self._progress = [line], rank[0], 0
        elif self._held:
            if self._rank in old and len(self._held) < _HELD_LINES:
                self._held.append(line)
            self._progress += bool(_PROGRESS.search(old))
            if self._progress >= _SURVIVED:
                self._held = []

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return iter([*self._held, *self._lines])


class Evidence(Observer):
    """Keeps the last lines of each host, and the job's description."""

    wants_lines = True

    def __init__(self) -> None:
        self._tails: dict[str, _Tail] = {}
        self._description: Description = {}
        #: The time of the newest line, in milliseconds.
        self.heard_at = 0

    def on_description(self, description: Description) -> None:
        self._description = description

    def on_line(self, line: Line) -> None:
        if line.host not in self._tails:
            self._tails[line.host] = _Tail()
        self.heard_at = max(self.heard_at, line.timestamp)
        if text := line.text:
            if len(text) > _LONGEST_LINE:
                text = f"{text[: _LONGEST_LINE // 2]} ... {text[-_LONGEST_LINE // 2 :]}"
            self._tails[line.host].add(line.timestamp, text)

    def last_lines(self, count: int) -> list[str]:
        """Return those of the host that spoke up last. During an update, old ones go on writing."""
        tail = next(reversed(self._tails.values()), ())
        return [row for _, text in tail for row in text.splitlines() if row.strip()][-count:]

    def diagnose(self, *, silent: bool = False) -> Diagnosis:
        """`silent` says that the job is known or thought to hang."""
        hosts = [_Host(name, tail) for name, tail in self._tails.items()]
        failed = sorted(
            (h for h in hosts if h.failed_at is not None), key=lambda h: h.failed_at or 0
        )
        status = _Host("", [(0, row) for row in _status_rows(self._description)], is_status=True)
        # Of two causes, the first host's wins: the others tend to fail because it did.
        others = [*failed[1:], *(h for h in hosts if h.failed_at is None)]
        # A job that hung until max_run is better explained by its log than by its status.
        places = [*failed[:1], *others, status] if silent else [*failed[:1], status, *others]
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


class _Row(NamedTuple):
    timestamp: int
    rank: str
    text: str


class _Host:
    def __init__(self, name: str, tail: Iterable[tuple[int, str]], is_status: bool = False) -> None:
        self.name = name
        rows = [_Row(time, rank, row) for time, text in tail for rank, row in _rows(text)]
        self._lines = [row.text for row in rows]
        if not is_status:
            rows = _not_survived(rows)
        self.traceback, error_at = _first_to_raise(rows)
        telling = [(i, r) for i, r in enumerate(rows) if is_status or not _HARMLESS.match(r.text)]
        # An error's message can have many lines, so the ending is all that follows it.
        start = error_at if self.traceback else len(rows) - _LAST_FEW
        ending = [row for index, row in telling if is_status or index >= start]
        self._telling = [row.text for _, row in telling]
        self._ending = [row.text for row in ending]
        errors = (
            [rows[error_at]] if self.traceback else [r for r in ending if _ERROR.search(r.text)]
        )
        self.failed_at = errors[0].timestamp if errors else None

    def evidence_for(self, signature: Signature, silent: bool) -> list[str]:
        if signature.flood and not silent:
            return []
        lines = self._ending if signature.fatal else self._telling
        evidence = []
        for wanted in signature.all:
            patterns = [wanted] if isinstance(wanted, str) else wanted
            found = self._lines if signature.flood else lines
            for pattern in patterns:
                found = list(filter(re.compile(pattern).search, found))
            if not found or (signature.flood and not self._ends_in(found, signature.flood)):
                return []
            evidence.append(_excerpt(found[-1], patterns[0]))
        return list(dict.fromkeys(evidence))

    def _ends_in(self, flood: list[str], size: int) -> bool:
        count = sum(int(fold[1]) if (fold := _FOLDED.match(line)) else 1 for line in flood)
        return count >= size and flood[-1] in self._lines[-_LAST_FEW:]


def _not_survived(rows: list[_Row]) -> list[_Row]:
    """Leave out what a process printed before it went on training, or the job succeeded."""
    progress: Counter[str] = Counter()
    kept = []
    for row in reversed(rows):
        if _SUCCESS in row.text:
            break
        if progress[row.rank] < _SURVIVED:
            kept.append(row)
            progress[row.rank] += bool(not row.text[0].isspace() and _PROGRESS.search(row.text))
    return kept[::-1]


def _first_to_raise(rows: list[_Row]) -> tuple[list[str], int]:
    """Return the traceback of the process that failed first, and the row of its error."""
    by_rank: dict[str, list[str]] = {}
    for row in rows:  # ranks write at once, so each one's traceback is read from its own lines
        by_rank.setdefault(row.rank, []).append(row.text)
    first = {row.text.strip(): index for index, row in reversed(list(enumerate(rows)))}
    raised = [(t, first.get(t[-1], 0)) for t in map(last_traceback, by_rank.values()) if t]
    return min(raised, key=lambda found: (is_a_launchers(found[0]), found[1]), default=([], 0))


def _rows(text: str) -> Iterator[tuple[str, str]]:
    """Split a line in which a launcher has run several together. Yield each with its rank."""
    for line in text.split("\n"):
        ranks = ["", *(re.sub(r"<\w+>", "", prefix[0]).strip() for prefix in RANK.finditer(line))]
        for rank, part in zip(ranks, RANK.split(line), strict=True):
            yield from ((rank, row) for row in rows_of(part))


def _excerpt(line: str, pattern: str, width: int = 240) -> str:
    match = re.search(pattern, line)
    start = max(0, (match.start() if match and len(line) > width else 0) - width // 4)
    return ("..." if start else "") + line[start : start + width].strip()


def _status_rows(description: Description) -> Iterator[str]:
    yield str(description.get("FailureReason") or "")
    phases: list[Any] = [*(description.get("SecondaryStatusTransitions") or ())]
    trained = [index for index, phase in enumerate(phases) if phase.get("Status") == "Training"]
    for phase in phases[max(trained, default=0) :]:  # it got over what came before
        # Only the last message: a wait for capacity that ended well explains nothing.
        message = phase.get("StatusMessage", "") if phase is phases[-1] else ""
        yield f"Status {phase.get('Status')} {message}"
    yield f"Status {description.get('SecondaryStatus')}"
