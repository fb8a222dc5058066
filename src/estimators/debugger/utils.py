"""The choices that `PythonProfilingConfig` offers."""

from enum import Enum

__all__ = ["PythonProfiler", "cProfileTimer"]


class PythonProfiler(Enum):
    """The tool that profiles Python code."""

    CPROFILE = "cprofile"
    PYINSTRUMENT = "pyinstrument"


class cProfileTimer(Enum):
    """The time that cProfile counts."""

    TOTAL_TIME = "total_time"
    CPU_TIME = "cpu_time"
    OFF_CPU_TIME = "off_cpu_time"
    DEFAULT = "default"
