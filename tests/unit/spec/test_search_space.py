"""The points that a search draws."""

import random
from itertools import islice
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators._core import search_space


def ranges(kind, low, high, scale="Linear"):
    one = {"Name": "x", "MinValue": str(low), "MaxValue": str(high), "ScalingType": scale}
    return {f"{kind}ParameterRanges": [one]}


def drawn(space, count, seed=0):
    return [p["x"] for p in islice(search_space.draws(space, random.Random(seed)), count)]


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2).map(sorted)
)
def test_a_draw_is_within_its_bounds(bounds):
    (value,) = drawn(ranges("Continuous", *bounds, "Auto"), 1)
    assert bounds[0] <= float(value) <= bounds[1]


@pytest.mark.parametrize(
    ("low", "high", "scale", "middle"),
    [
        (0.0001, 1, "Linear", (0.45, 0.55)),
        (0.0001, 1, "Logarithmic", (0.007, 0.014)),
        (0.0001, 1, "Auto", (0.007, 0.014)),
        (0, 1, "Auto", (0.45, 0.55)),
        (0, 0.9999, "ReverseLogarithmic", (0.986, 0.993)),
    ],
)
def test_a_scale_decides_where_the_draws_lie(low, high, scale, middle):
    values = map(float, drawn(ranges("Continuous", low, high, scale), 2000))
    assert middle[0] < median(values) < middle[1]


@pytest.mark.parametrize("scale", ["Linear", "Logarithmic"])
def test_a_small_space_is_drawn_once_and_ends(scale):
    space = ranges("Integer", 1, 5, scale)
    assert sorted(drawn(space, 100)) == list("12345")
    assert search_space.size(space) == 5


def test_a_seed_repeats_the_draws():
    space = ranges("Continuous", 0, 1)
    assert drawn(space, 5, seed=1) == drawn(space, 5, seed=1) != drawn(space, 5, seed=2)


def test_a_grid_has_each_combination_once():
    choices = [{"Name": "a", "Values": ["1", "2", "1"]}, {"Name": "b", "Values": ["x", "y"]}]
    points = search_space.grid({"CategoricalParameterRanges": choices})
    assert [point["a"] + point["b"] for point in points] == ["1x", "1y", "2x", "2y"]
