"""A job as a notebook shows it: one panel of plain HTML, redrawn in place. It needs no widget."""

import sys
from html import escape
from typing import Any

from estimators._spec import markup
from estimators._watch import outcome
from estimators._watch.board import Board, Curve
from estimators._watch.clock import Clock
from estimators._watch.events import Description, Line, Tick
from estimators._watch.folding import Folder
from estimators._watch.summary import summary_rows
from estimators._watch.text import render

_REDRAW_SECONDS = 1
_WIDTH, _HEIGHT, _MARGIN = 200, 64, 4
_COLOURS = {"Completed": markup.GREEN, "Failed": markup.RED, "Stopped": markup.AMBER}


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class NotebookView(Board):
    def __init__(self, name: str, clock: Clock, *, logs: bool) -> None:
        super().__init__(name, clock, logs=logs)
        self._folder = Folder(lambda host, text: self.tail.append(f"[{host}] {text[:1000]}"))
        self._handle: Any = None
        self._drawn_at = -float("inf")

    def on_description(self, description: Description) -> None:
        super().on_description(description)
        metrics = (description.get("AlgorithmSpecification") or {}).get("MetricDefinitions")
        self._folder.keep_metrics(metric["Regex"] for metric in metrics or ())

    def on_line(self, line: Line) -> None:
        super().on_line(line)
        if line.text is not None:
            self._folder.add(line.host, line.timestamp, line.text)

    def on_tick(self, tick: Tick) -> None:
        if tick.elapsed - self._drawn_at >= _REDRAW_SECONDS:
            self._drawn_at = tick.elapsed
            self._draw()

    def on_close(self) -> None:
        self._folder.flush()
        if self.description or self.notices:
            self._draw()

    def _draw(self) -> None:
        bundle = {"text/html": as_html(self), "text/plain": as_text(self)}
        if self._handle is None:
            display = sys.modules["IPython.display"].display
            self._handle = display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)


def as_text(board: Board) -> str:
    """For what reads a notebook without HTML, such as a CI log."""
    return "\n".join([f"{board.name}: {board.status}", *board.tail, *board.notices, _ending(board)])


def as_html(board: Board) -> str:
    ended = outcome.has_ended(board.description)
    colour = markup.RED if outcome.is_fault(board.description) else _COLOURS.get(board.status)
    aside = (
        board.elapsed if ended else " · ".join(filter(None, [board.elapsed, render(board.message)]))
    )
    charts = "".join(_chart(name, curve) for name, curve in board.curves.items())
    rows = [
        (label, render(text))
        for label, text in (summary_rows(board.description) if ended else ())
        if not (label == "Metric" and text.partition(" = ")[0] in board.curves)
    ]
    has_news = ended and (board.status != "Completed" or outcome.is_fault(board.description))
    parts = [
        *(markup.callout(notice, markup.AMBER) for notice in board.notices),
        markup.callout(_ending(board), colour or markup.GREY) if has_news else "",
        f'<div style="display:flex;flex-wrap:wrap;gap:10px 20px">{charts}</div>' if charts else "",
        markup.scrolling(board.tail),
        markup.facts(rows),
    ]
    beside = markup.badge(board.status, colour or markup.BLUE) + markup.faint(aside)
    return markup.card(board.name, beside, parts)


def _ending(board: Board) -> str:
    if not outcome.has_ended(board.description):
        return ""
    return render(outcome.report(board.name, board.description, with_traceback=False))


def _chart(name: str, curve: Curve) -> str:
    points = curve.points()
    low, high = (pick((value for _, value in points), default=0) for pick in (min, max))

    def place(index: int, value: float) -> tuple[float, float]:
        # Halved first, since the difference of two huge values can overflow.
        height = (value / 2 - low / 2) / (high / 2 - low / 2) if high / 2 > low / 2 else 0.5
        x = _MARGIN + index / max(curve.count - 1, 1) * (_WIDTH - 2 * _MARGIN)
        return round(x, 1), round(_HEIGHT - _MARGIN - height * (_HEIGHT - 2 * _MARGIN), 1)

    line = " ".join("{},{}".format(*place(*point)) for point in points)
    paint = f"rgb({markup.BLUE})"
    dot = (
        '<circle cx="{}" cy="{}" r="2.5" fill="{}"/>'.format(*place(*points[-1]), paint)
        if points
        else ""
    )
    span = markup.faint(f"{low:.4g} to {high:.4g}, {curve.count:,} readings")
    return (
        f'<div style="width:{_WIDTH}px">'
        f"<div>{markup.faint(render(name))} <b>{curve.last:.4g}</b></div>"
        f'<svg width="{_WIDTH}" height="{_HEIGHT}" role="img" aria-label="{escape(name)}" '
        f'style="display:block;border-bottom:1px solid rgba({markup.GREY},.4)">'
        f'<polyline points="{line}" fill="none" stroke="{paint}" stroke-width="1.8" '
        f'stroke-linejoin="round"/>{dot}</svg><div style="font-size:11px">{span}</div></div>'
    )
