"""What a launch would do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from estimators._core.findings import Finding
from estimators._plan.training.spec import JobSpec

if TYPE_CHECKING:
    from estimators.debugger.decision import DebuggerDecision


@dataclass(frozen=True, repr=False)
class Plan:
    """Everything that `fit()` would send. `fit()` makes one and launches it as it is."""

    #: The CreateTrainingJob request. It holds secrets as they are; printing the plan masks them.
    request: dict[str, Any]
    #: Errors first, then warnings, then notes.
    findings: list[Finding]
    _job: JobSpec

    @property
    def files(self) -> list[str]:
        """The names of the files that go into the code archive."""
        return [file.name for file in self._job.source.files] if self._job.source else []

    @property
    def debugger(self) -> DebuggerDecision:
        """Whether the debugger hook is `enabled`, and the `reason`."""
        return self._job.debugger

    def _of_severity(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    def _repr_html_(self) -> str:
        from estimators._plan.plan_html import as_html

        return as_html(self)

    def __repr__(self) -> str:
        from estimators._plan.plan_text import plan_text

        return plan_text(self)
