"""A clock that jumps when anybody sleeps, botocore included."""

import gc
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from types import FunctionType
from unittest.mock import patch

_REAL = {name: getattr(time, name) for name in ("time", "monotonic", "sleep")}
_LONGEST_SECONDS = 24 * 3600
_clocks = []


class Hung(BaseException):
    """The product would have gone on for ever."""


class Clock:
    def __init__(self):
        self.slept = 0.0
        #: How far this machine's time of day is ahead of the true one.
        self.ahead = 0.0
        #: Time for which the machine was suspended, which the monotonic clock does not count.
        self.suspended = 0.0

    def true_time(self):
        # In the past, since generated names never go back in time, and later tests read them.
        return _REAL["time"]() - 2 * _LONGEST_SECONDS + self.slept + self.suspended


# A module that is imported under the patch may keep these, so they are real outside it.
def _time():
    return _clocks[-1].true_time() + _clocks[-1].ahead if _clocks else _REAL["time"]()


def _monotonic():
    return _REAL["monotonic"]() + (_clocks[-1].slept if _clocks else 0)


def _sleep(seconds):
    if not _clocks:
        _REAL["sleep"](seconds)
        return
    _clocks[-1].slept += seconds
    if _clocks[-1].slept > _LONGEST_SECONDS:
        raise Hung("It is still waiting after a day")


_VIRTUAL = {"time": _time, "monotonic": _monotonic, "sleep": _sleep}


def _virtual(value):
    return next((_VIRTUAL[name] for name, real in _REAL.items() if value is real), value)


@cache
def _functions_with_real_defaults(module_count):
    """Find the likes of `def f(sleep=time.sleep)`, which a patch of `time` does not reach."""
    return [
        function
        for function in gc.get_objects()
        if type(function) is FunctionType
        and str(function.__module__).startswith("estimators.")
        and any(_virtual(value) is not value for value in function.__defaults__ or ())
    ]


@contextmanager
def virtual_time():
    loaded = sum(name.startswith("estimators.") for name in list(sys.modules))
    with ExitStack() as stack:
        for function in _functions_with_real_defaults(loaded):
            stack.callback(setattr, function, "__defaults__", function.__defaults__)
            function.__defaults__ = tuple(map(_virtual, function.__defaults__))
        stack.enter_context(patch.multiple(time, **_VIRTUAL))
        _clocks.append(Clock())
        stack.callback(_clocks.pop)
        yield _clocks[-1]
