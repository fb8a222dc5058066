"""The points of a search space, given as the `ParameterRanges` of a request."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

Point = dict[str, str]
Ranges = Mapping[str, Any]

KINDS = ("Continuous", "Categorical", "Integer")

# A small space runs out: after so many repeats in a row, no new point is left to draw.
_REPEATS = 10_000
# `Auto` takes the logarithmic scale for a positive range that spans this factor.
_WIDE = 100


def each_range(ranges: Ranges) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield every range with its kind."""
    for kind in KINDS:
        for one in ranges.get(f"{kind}ParameterRanges", ()):
            yield kind, one


def grid_size(ranges: Ranges) -> int:
    return math.prod(len(values) for values in _choices(ranges).values())


def grid(ranges: Ranges) -> Iterator[Point]:
    """Yield every combination of the categorical values. The last name changes fastest."""
    choices = _choices(ranges)
    for values in itertools.product(*choices.values()):
        yield dict(zip(choices, values, strict=True))


def draws(ranges: Ranges, rng: random.Random) -> Iterator[Point]:
    """Yield random points, none of them twice."""
    ordered = sorted(each_range(ranges), key=lambda pair: pair[1]["Name"])
    hints = {auto["Name"]: auto["ValueHint"] for auto in ranges.get("AutoParameters", ())}
    seen: set[tuple[str, ...]] = set()
    repeats = 0
    while repeats < _REPEATS:
        point = {one["Name"]: _draw(kind, one, rng) for kind, one in ordered}
        if (key := tuple(point.values())) in seen:
            repeats += 1
            continue
        seen.add(key)
        repeats = 0
        yield {**hints, **point}


def _choices(ranges: Ranges) -> dict[str, list[str]]:
    return {
        one["Name"]: list(dict.fromkeys(one["Values"]))
        for one in ranges.get("CategoricalParameterRanges", ())
    }


def _draw(kind: str, one: Mapping[str, Any], rng: random.Random) -> str:
    # Only `random()` is used: Python keeps its sequence for a seed from version to version.
    share = rng.random()
    if kind == "Categorical":
        return str(one["Values"][int(share * len(one["Values"]))])
    low, high = float(one["MinValue"]), float(one["MaxValue"])
    scale = one.get("ScalingType", "Auto")
    if scale == "Auto":
        scale = "Logarithmic" if low > 0 and high >= _WIDE * low else "Linear"
    if kind == "Integer":
        return str(min(max(math.floor(_between(low, high + 1, share, scale)), int(low)), int(high)))
    return repr(min(max(_between(low, high, share, scale), low), high))


def _between(low: float, high: float, share: float, scale: str) -> float:
    if scale == "Logarithmic":
        return math.exp(_between(math.log(low), math.log(high), share, "Linear"))
    if scale == "ReverseLogarithmic":
        return 1 - _between(1 - low, 1 - high, share, "Logarithmic")
    return low * (1 - share) + high * share
