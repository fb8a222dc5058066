"""Settings for SageMaker Debugger and Profiler: hooks, rules and profiles."""

from typing import TYPE_CHECKING

from estimators._util.lazy import lazy_exports
from estimators.debugger.debugger import (
    DEBUGGER_FLAG,
    CollectionConfig,
    DebuggerHookConfig,
    ProfilerRule,
    Rule,
    RuleBase,
    TensorBoardOutputConfig,
    get_default_profiler_processing_job,
    get_rule_container_image_uri,
)
from estimators.debugger.framework_profile import FrameworkProfile
from estimators.debugger.metrics_config import (
    DataloaderProfilingConfig,
    DetailedProfilingConfig,
    HorovodProfilingConfig,
    PythonProfilingConfig,
    SMDataParallelProfilingConfig,
)
from estimators.debugger.profiler import Profiler
from estimators.debugger.profiler_config import ProfilerConfig
from estimators.debugger.utils import PythonProfiler, cProfileTimer

if TYPE_CHECKING:
    from estimators.debugger import rule_configs

__all__ = [
    "DEBUGGER_FLAG",
    "CollectionConfig",
    "DataloaderProfilingConfig",
    "DebuggerHookConfig",
    "DetailedProfilingConfig",
    "FrameworkProfile",
    "HorovodProfilingConfig",
    "Profiler",
    "ProfilerConfig",
    "ProfilerRule",
    "PythonProfiler",
    "PythonProfilingConfig",
    "Rule",
    "RuleBase",
    "SMDataParallelProfilingConfig",
    "TensorBoardOutputConfig",
    "cProfileTimer",
    "get_default_profiler_processing_job",
    "get_rule_container_image_uri",
    "rule_configs",
]

if not TYPE_CHECKING:  # a type checker that saw this would accept any name
    __getattr__ = lazy_exports(__name__, {})
