"""The state of a job as a live view shows it, in bounded memory."""

import math
from collections import deque

from estimators._watch import outcome
from estimators._watch.clock import Clock
from estimators._watch.events import Description, Line, Observer
from estimators._watch.readings import Readings
from estimators._watch.summary import duration

_MOST_POINTS = 400
_TAIL_LINES = 200


class Curve:
    """A metric's readings from one host. A long run keeps every second, fourth, ... of them."""

    def __init__(self, host: str) -> None:
        self.host = host
        self.count = 0
        self.last = math.nan
        self._kept: list[tuple[int, float]] = []
        self._stride = 1

    def add(self, value: float) -> None:
        if self.count % self._stride == 0:
            self._kept.append((self.count, value))
        self.count, self.last = self.count + 1, value
        if len(self._kept) > _MOST_POINTS:
            self._kept, self._stride = self._kept[::2], self._stride * 2

    def points(self) -> list[tuple[int, float]]:
        """Return the finite readings by their number, the newest included."""
        points = dict([*self._kept, (self.count - 1, self.last)])
        return [(index, value) for index, value in points.items() if math.isfinite(value)]


class Board(Observer):
    def __init__(self, name: str, clock: Clock, *, logs: bool = True) -> None:
        self.wants_lines = logs
        self.name = name
        self.description: Description = {}
        self.curves: dict[str, Curve] = {}
        self.notices: deque[str] = deque(maxlen=5)
        self.tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._clock = clock
        self._readings = Readings()

    def on_description(self, description: Description) -> None:
        self.description = description
        self._readings.on_description(description)

    def on_line(self, line: Line) -> None:
        for name, value in self._readings.read(line.text or ""):
            if self.curves.setdefault(name, Curve(line.host)).host == line.host:
                self.curves[name].add(value)

    def on_notice(self, message: str) -> None:
        self.notices.append(message)

    def on_end(self, description: Description) -> None:
        self.description = description

    @property
    def status(self) -> str:
        ended = outcome.has_ended(self.description)
        phase = None if ended else self.description.get("SecondaryStatus")
        return str(phase or outcome.status_of(self.description))

    @property
    def message(self) -> str:
        phases = self.description.get("SecondaryStatusTransitions") or [{}]
        return str(phases[-1].get("StatusMessage", ""))

    @property
    def elapsed(self) -> str:
        start, end = (
            outcome.seconds_of(self.description.get(member)) or self._clock.time()
            for member in ("CreationTime", "TrainingEndTime")
        )
        return duration(end - start)
