"""The debugger table: whether a job gets the debugger hook, and why.

docs/debugger.md explains each row. The first row that matches decides.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from estimators.exceptions import OptionError

__all__: list[str] = []

REGIONS_WITHOUT_DEBUGGER = frozenset(
    {
        "ap-south-2",
        "ap-southeast-3",
        "ap-southeast-4",
        "eu-central-2",
        "eu-south-2",
        "me-central-1",
        "us-gov-east-1",
        "us-iso-east-1",
        "us-isob-east-1",
    }
)

#: Their images start a hook in every process, and all those hooks share the checkpoint folder.
HOOK_PER_PROCESS_FRAMEWORKS = frozenset({"pytorch", "tensorflow", "mxnet"})

Reason = Literal[
    "opted-out", "region", "parameter-server", "distributed-checkpoints", "requested", "default"
]

#: The row of the table that gives each reason, and the reason in words.
ROWS: dict[Reason, tuple[int, str]] = {
    "opted-out": (1, "it was switched off"),
    "region": (3, "the region has no Debugger"),
    "parameter-server": (4, "it does not work with TensorFlow's parameter servers"),
    "distributed-checkpoints": (5, "it crashes when several processes share checkpoints"),
    "requested": (6, "it was asked for"),
    "default": (7, "nothing speaks against it"),
}


@dataclass(frozen=True)
class DebuggerDecision:
    """Whether the hook is on, and the reason from the table."""

    enabled: bool
    reason: Reason

    def __str__(self) -> str:
        return f"{'on' if self.enabled else 'off'} ({self.reason}): {ROWS[self.reason][1]}"


def region_has_debugger(region: str | None) -> bool:
    """Whether the region has Debugger, and with it the profiler."""
    return (region or "").lower() not in REGIONS_WITHOUT_DEBUGGER


def decide(
    *,
    hook: object,
    off_by_default: bool,
    has_rules: bool,
    region: str | None,
    framework: str | None,
    instances: int,
    distributions: Collection[str],
    has_checkpoints: bool,
) -> DebuggerDecision:
    """Apply the table.

    Args:
        hook: `debugger_hook_config` as given: None, True, False or a `DebuggerHookConfig`.
        off_by_default: whether the defaults file sets `Estimator.DebugHookConfig: false`.
        has_rules: whether a debugger rule was given. Profiler rules do not count.
        instances: the number of instances, across all groups.
        distributions: the names of the distributions that are enabled.
        has_checkpoints: whether `checkpoint_s3_uri` is set.
    """
    has_config = hook is not None and not isinstance(hook, bool)

    # Row 1
    if hook is False or (hook is None and off_by_default):
        return DebuggerDecision(False, "opted-out")

    # Row 2
    if not region_has_debugger(region) and (has_config or has_rules):
        option = "debugger_hook_config" if has_config else "rules"
        raise OptionError(
            option,
            f"The region {region} has no Debugger.",
            f"Remove {'it' if has_config else 'the debugger rules'}, or train in another region.",
        )

    # Row 3
    if not region_has_debugger(region):
        return DebuggerDecision(False, "region")

    # Row 4
    if framework == "tensorflow" and "parameter_server" in distributions:
        return DebuggerDecision(False, "parameter-server")

    # Row 5
    several_processes = instances > 1 or bool(distributions)
    if framework in HOOK_PER_PROCESS_FRAMEWORKS and has_checkpoints and several_processes:
        return DebuggerDecision(False, "distributed-checkpoints")

    # Row 6
    if has_config or hook is True or has_rules:
        return DebuggerDecision(True, "requested")

    # Row 7
    return DebuggerDecision(True, "default")
