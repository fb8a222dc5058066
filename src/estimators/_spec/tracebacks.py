"""Find the script's own error in what it printed."""

import re
from collections.abc import Iterable

_START = "Traceback (most recent call last):"
#: What mpirun and torch put before each line of a process.
RANK = re.compile(r"\[\d+,(?:mpirank:)?\d+(?:,[\w-]+)?\](?:<std(?:out|err)>)?:|\[rank\d+\]: ?")
#: A launcher reports a worker's end with an error of its own, which says nothing of the cause.
_LAUNCHERS = ("ChildFailedError", "SignalException", "ExecuteUserScriptError")


def last_traceback(lines: Iterable[str]) -> list[str]:
    """Return the last traceback down to its error, passing over a launcher's. Empty if none."""
    found: list[list[str]] = []
    current: list[str] | None = None
    for line in (part for whole in lines for part in RANK.split(whole) if part.strip()):
        if _START in line:
            current = [_START]
        elif current is not None:
            current.append(line.rstrip())
            if not line[0].isspace():
                found.append(current)
                current = None
    own = [trace for trace in found if not any(name in trace[-1] for name in _LAUNCHERS)]
    return (own or found or [[]])[-1]
