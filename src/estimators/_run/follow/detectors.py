"""What each guard looks for while one job is followed. A detector returns words when it fires."""

import math
from collections.abc import Callable

from estimators import guards
from estimators._core.kinds import Description
from estimators._run.follow.events import Line, Tick
from estimators._run.follow.outcome import seconds_of
from estimators._run.views.summary import duration, figure
from estimators._util.clock import Clock
from estimators._util.text import counted

#: Returns each host's last GPU readings, one a minute and newest first, going back some seconds.
#: None says that they could not be read.
Utilisation = Callable[[Description, float], dict[str, list[float]] | None]

#: CloudWatch's newest point is this far behind, at worst.
_METRIC_LAG = 180
#: Reading the backlog of a large job can take this long, and until then it may only seem silent.
_CATCH_UP = 120


def _is_training(description: Description) -> bool:
    """The service may count pulling the image, which takes minutes, as Training."""
    phases = description.get("SecondaryStatusTransitions") or [{}]
    is_pulling = phases[-1].get("StatusMessage", "").startswith("Downloading")
    return description.get("SecondaryStatus") == "Training" and not is_pulling


def _phase_began(description: Description) -> float | None:
    phases = description.get("SecondaryStatusTransitions") or [{}]
    return seconds_of(phases[-1].get("StartTime"))


class Detector:
    def __init__(self, guard: guards.Guard) -> None:
        self.guard = guard

    def on_description(self, description: Description) -> None:
        pass

    def on_line(self, line: Line) -> None:
        pass

    def on_reading(self, source: str, name: str, value: float) -> str | None:
        return None

    def on_tick(self, tick: Tick) -> str | None:
        return None

    def on_end(self, description: Description) -> str | None:
        return None


class StallDetector(Detector):
    def __init__(self, guard: guards.Stall, clock: Clock) -> None:
        super().__init__(guard)
        self._limit, self._clock = guard.seconds, clock
        self._not_before = min(guard.seconds, _CATCH_UP) if guard.stop else 0
        self._training = False
        #: By the wall clock: the last sign of life before following began.
        self._last_before: float | None = None
        #: By the monotonic clock. Once following has begun, lines count from when they arrive.
        self._quiet_since: float | None = None
        self._heard = self.fired = False

    def on_description(self, description: Description) -> None:
        self._training = _is_training(description)
        if self._quiet_since is None and self._training:
            self._last_before = _phase_began(description)

    def on_line(self, line: Line) -> None:
        self._heard = True
        if self._quiet_since is None and self._last_before is not None:
            self._last_before = max(self._last_before, line.timestamp / 1000)

    def on_tick(self, tick: Tick) -> str | None:
        now, heard, self._heard = self._clock.monotonic(), self._heard, False
        if self._quiet_since is None:  # the job may have been silent long before we came
            past = self._clock.time() - (self._last_before or math.inf)
            self._quiet_since = now - max(past, 0)
        elif heard or not self._training:
            self._quiet_since, self.fired = now, self.fired and not heard
        elif tick.reading and not self.fired and tick.elapsed >= self._not_before:
            self.fired = now - self._quiet_since >= self._limit
            return f"no output for {duration(now - self._quiet_since)}." if self.fired else None
        return None


class IdleDetector(Detector):
    def __init__(
        self, guard: guards.IdleGPU, clock: Clock, utilisation: Utilisation, every: float
    ) -> None:
        super().__init__(guard)
        self._guard, self._clock, self._utilisation, self._every = guard, clock, utilisation, every
        self._description: Description = {}
        #: By the wall clock. GPUs are idle while data and image download, and that does not count.
        self._training_since = -math.inf
        self._next = 0.0
        self._fired = False

    def on_description(self, description: Description) -> None:
        self._description = description
        began = _phase_began(description) if _is_training(description) else self._clock.time()
        self._training_since = max(self._training_since, began or -math.inf)

    def on_tick(self, tick: Tick) -> str | None:
        seconds, below = self._guard.seconds, self._guard.below
        is_due = tick.elapsed >= self._next and self._clock.time() - self._training_since >= seconds
        if not (is_due and _is_training(self._description)):
            return None
        self._next = tick.elapsed + self._every
        trained = self._clock.time() - self._training_since
        readings = self._utilisation(self._description, min(seconds + _METRIC_LAG, trained))
        if readings is None:
            return None
        needed = math.ceil(seconds / 60)
        idle = [
            h for h, got in readings.items() if len(got) >= needed and max(got[:needed]) < below
        ]
        was_idle, self._fired = self._fired, bool(idle)
        if was_idle or not idle:
            return None
        hosts = ", ".join(idle[:4]) + (f" and {len(idle) - 4} more" if len(idle) > 4 else "")
        return f"GPU use on {hosts} has been under {below:g}% for {duration(seconds)}."


class FiniteDetector(Detector):
    def __init__(self, guard: guards.NotFinite) -> None:
        super().__init__(guard)
        self._metric = guard.metric
        self._fired = False

    def on_reading(self, source: str, name: str, value: float) -> str | None:
        if self._fired or math.isfinite(value) or self._metric not in (None, name):
            return None
        self._fired = True
        return f"{name} became {value} on {source}."


class PlateauDetector(Detector):
    def __init__(self, guard: guards.Plateau) -> None:
        super().__init__(guard)
        self._guard = guard
        self._sign = 1 if guard._mode == "max" else -1
        self._source: str | None = None
        self._best = -math.inf
        self._waited = 0
        self._fired = False

    def on_reading(self, source: str, name: str, value: float) -> str | None:
        # Every process may print the metric. Counting them all would use up patience too soon.
        if name != self._guard.metric or (self._source or source) != source:
            return None
        self._source = source
        self._waited += 1
        if math.isfinite(value) and self._sign * value > self._best + self._guard.min_delta:
            self._best, self._waited, self._fired = self._sign * value, 0, False
        return None

    def on_tick(self, tick: Tick) -> str | None:
        # Judged after a poll, not a line: a plateau that the job has left behind must not stop it.
        if self._fired or self._waited < self._guard.patience:
            return None
        self._fired = True
        name, readings = self._guard.metric, counted(self._waited, "reading")
        if math.isinf(self._best):
            return f"{name} has had no finite value in {readings}."
        by = f" by more than {figure(self._guard.min_delta)}" if self._guard.min_delta else ""
        return f"{name} has not improved on {figure(self._sign * self._best)}{by} in {readings}."


class ReachDetector(Detector):
    def __init__(self, guard: guards.MustReach) -> None:
        super().__init__(guard)
        self._guard = guard
        self._sign = 1 if guard.mode == "max" else -1
        self._best = -math.inf

    def on_reading(self, source: str, name: str, value: float) -> str | None:
        if name == self._guard.metric and math.isfinite(value):
            self._best = max(self._best, self._sign * value)
        return None

    def on_end(self, description: Description) -> str | None:
        for metric in description.get("FinalMetricDataList") or ():  # in case logs were unreadable
            self.on_reading("", metric.get("MetricName"), metric.get("Value", math.nan))
        if self._best >= self._sign * self._guard.target:
            return None
        name, target = self._guard.metric, figure(self._guard.target)
        if math.isinf(self._best):
            return f"{name} was never reported, so it is not known to have reached {target}."
        best = figure(self._sign * self._best)
        if self._guard.mode == "min":
            return f"{name} fell only to {best}, not to {target}."
        return f"{name} reached only {best} of {target}."
