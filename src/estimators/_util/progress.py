"""A one-line progress bar, which suits a terminal and a notebook alike."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from estimators._util.text import size_text

_SMALLEST = 16 << 20
_WIDTH = 24
_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes each count of bytes done. A log file gets no bar."""
    is_watched = getattr(sys.stderr, "isatty", bool)() or "ipykernel" in sys.modules
    is_main = threading.current_thread() is threading.main_thread()
    if total < _SMALLEST or not is_watched or not is_main:
        yield lambda size: None
        return
    done, drawn_at = 0, 0.0

    def advance(size: int) -> None:
        nonlocal done, drawn_at
        done = min(done + size, total)
        if done == total or time.monotonic() - drawn_at >= _REDRAW_SECONDS:
            drawn_at = time.monotonic()
            bar = "#" * (_WIDTH * done // total)
            line = f"\r{label} [{bar:<{_WIDTH}}] {done / total:4.0%} of {size_text(total)}"
            print(line, end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        print(file=sys.stderr)
