"""Find the script's own error in what it printed.

Indentation cannot be relied on: the training toolkit strips some of it, and a pasted log all.
"""

import re
from collections.abc import Iterable

START = "Traceback (most recent call last):"
#: What mpirun and torch put before each line of a process.
RANK = re.compile(r"\[\d+,(?:mpirank:)?\d+(?:,[\w-]+)?\](?:<std(?:out|err)>)?:|\[rank\d+\]: ?")
#: A launcher reports a worker's end with an error of its own, which says nothing of the cause.
_LAUNCHERS = ("ChildFailedError", "SignalException", "ExecuteUserScriptError")
_FRAME = 'File "'
_NAME = re.compile(r"([A-Za-z_][\w.<>]*)(?:: |:?$)")
_SEAM = re.compile(rf" (?={_FRAME}|[\w.]{{1,80}}(?:Error|Exception): )")


def last_traceback(lines: Iterable[str]) -> list[str]:
    """Return the last traceback down to its error, passing over a launcher's. Empty if none."""
    found: list[list[str]] = []
    current: list[str] | None = None
    for line in (row for whole in lines for part in RANK.split(whole) for row in rows_of(part)):
        if START in line:
            current = [START]
        elif current is not None:
            if _is_error(line):
                found.append([*current, line.strip()])
                current = None
            elif line.lstrip().startswith(_FRAME):
                current.append(f"  {line.strip()}")
            elif line.startswith("  "):
                current.append(line)
            elif current[-1].startswith(f"  {_FRAME}"):  # its source. The rest is other output
                current.append(f"    {line.strip()}")
    own = [trace for trace in found if not is_a_launchers(trace)]
    return (own or found or [[]])[-1]


def is_a_launchers(traceback: list[str]) -> bool:
    return any(name in traceback[-1] for name in _LAUNCHERS)


def rows_of(line: str) -> list[str]:
    """Return the line, or its rows if it is a whole traceback that has lost its line ends."""
    rows = _SEAM.split(line) if START in line and _FRAME in line else [line]
    return [row.rstrip() for row in rows if row.strip()]


def _is_error(line: str) -> bool:
    match = _NAME.match(line.removeprefix(" "))
    if not match or match[1].isupper():  # INFO: ...
        return False
    return match[1][0].isupper() or (": " in line and ("." in match[1] or line[0] != " "))
