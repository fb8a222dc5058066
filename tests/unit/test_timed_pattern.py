import pytest

from estimators._util.timed_pattern import TimedPattern


@pytest.mark.parametrize(
    "pattern", [r"(?:a|aa|\w\w)*=(\d)$", r"\w*a?" * 12 + r"=(\d)$"], ids=["nested", "in a row"]
)
def test_a_search_that_would_not_end_is_given_up_and_later_ones_work(pattern):
    timed = TimedPattern(pattern)
    assert timed.search("a" * 400 + "=1!") is None
    assert timed.has_timed_out
    assert timed.search("a=7")[1] == "7"


@pytest.mark.parametrize("padding", [0, 100_000])
def test_a_long_line_is_read_like_a_short_one(padding):
    timed = TimedPattern(r"loss=([-+0-9.eE]+)")
    assert timed.search(" " * padding + "loss=1e-3,").span(1) == (padding + 5, padding + 9)
    assert not timed.has_timed_out
