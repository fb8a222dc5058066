"""Guards watch a job for the failures that make no noise. See docs/guards.md.

They run in the process that follows the job, so they act only while something follows it.
"""

import math
import numbers
from dataclasses import dataclass, field
from typing import Literal

from estimators.exceptions import OptionError

__all__ = ["Guard", "IdleGPU", "MustReach", "NotFinite", "Plateau", "Stall"]


class Guard:
    """The base of the five guards. Each warns, or with `stop=True` stops the job."""

    stop: bool

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            problem = f"{type(self).__name__} cannot use {getattr(self, name)!r}."
            raise OptionError(name, problem, f"Pass {wanted}.")

    def _require_number(self, name: str, lowest: float, *, above: bool = False) -> None:
        value = getattr(self, name)
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        holds = (
            is_number and math.isfinite(value) and (value > lowest if above else value >= lowest)
        )
        bound = f" {'above' if above else 'from'} {lowest}" if math.isfinite(lowest) else ""
        self._require(name, holds, f"a number{bound}")

    def _require_metric(self) -> None:
        name = getattr(self, "metric", None)
        self._require("metric", isinstance(name, str) and bool(name), "a metric's name")

    def __post_init__(self) -> None:
        self._require("stop", isinstance(self.stop, bool), "True or False")


@dataclass(frozen=True)
class Stall(Guard):
    """No host has printed anything for `seconds`, while the job is Training."""

    seconds: float = 20 * 60
    stop: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_number("seconds", 0, above=True)


@dataclass(frozen=True)
class IdleGPU(Guard):
    """A host's GPU utilisation has stayed under `below` percent for `seconds`, by CloudWatch."""

    seconds: float = 15 * 60
    stop: bool = False
    below: float = field(default=2, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_number("seconds", 0, above=True)
        self._require_number("below", 0, above=True)


@dataclass(frozen=True)
class NotFinite(Guard):
    """`metric`, or if that is None any metric or loss, has become NaN or infinite."""

    metric: str | None = None
    stop: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.metric is not None:
            self._require_metric()


@dataclass(frozen=True)
class Plateau(Guard):
    """`metric` has not improved by over `min_delta` in `patience` readings.

    With `stop=True` this is early stopping: a normal end, after which `fit()` returns.
    `mode` says whether lower or higher is better; "auto" goes by the metric's name.
    """

    metric: str
    patience: int = 5
    stop: bool = field(default=False, kw_only=True)
    mode: Literal["auto", "min", "max"] = field(default="auto", kw_only=True)
    min_delta: float = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_metric()
        self._require_number("patience", 1)
        self._require_number("min_delta", 0)
        self._require("mode", self.mode in ("auto", "min", "max"), '"min", "max" or "auto"')


@dataclass(frozen=True)
class MustReach(Guard):
    """The job has ended, and `metric` never rose to `target` (or with mode="min", fell to it).

    There is no job left to stop, so `stop` says whether `fit()` raises, and is on by default.
    """

    metric: str
    target: float
    stop: bool = field(default=True, kw_only=True)
    mode: Literal["min", "max"] = field(default="max", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_metric()
        self._require_number("target", -math.inf)
        self._require("mode", self.mode in ("min", "max"), '"min" or "max"')
