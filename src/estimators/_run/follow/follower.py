"""Follow a job with everything attached: a view that suits the place, guards and diagnosis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from estimators._run.follow import outcome
from estimators._run.follow.diagnosis import Diagnosis, Evidence
from estimators._run.follow.events import Description, Observer
from estimators._run.follow.guarding import Guarding
from estimators._run.follow.loop import Followable, Follower
from estimators._run.views import notebook, terminal
from estimators._run.views.job_view import JobView
from estimators._run.views.plain import PlainView
from estimators._util.clock import Clock
from estimators.exceptions import AWSError
from estimators.guards import Guard, Stall

__all__ = ["Follower", "diagnose", "follow"]

_SILENT_SECONDS = 5 * 60


def follow(
    backend: Followable,
    name: str,
    *,
    logs: bool,
    wait: bool = True,
    strict: bool = False,
    poll_seconds: float | None = None,
    timeout: float | None = None,
    raw: bool = False,
    live: bool = False,
    guards: Sequence[Guard] = (),
    observers: Sequence[Observer] = (),
    clock: Clock | None = None,
    keep: Callable[[JobView], None] = lambda view: None,
) -> dict[str, Any]:
    """Show a job's progress until it ends, and return its last description.

    Raises `UnexpectedStatusException` if it failed, if a guard found a fault, if it was stopped
    and `strict` is set, or if it still runs after `timeout` seconds. With `wait=False`, print
    what there is and return. `live` allows a panel in a notebook or a terminal, and
    `keep` is handed the notebook's.
    """
    clock = clock or Clock()
    if logs and wait and not any(isinstance(guard, Stall) for guard in guards):
        guards = [*guards, Stall()]
    evidence = Evidence()
    guarding = Guarding(
        backend,
        name,
        guards,
        clock,
        notice=lambda message: follower.notice(message),
        explain_silence=lambda: evidence.diagnose(silent=True).text(),
    )
    reads = logs or bool(guards)

    def conclude(description: Description) -> dict[str, Any]:
        guard = guarding.conclude(description)
        hung = bool(guard and guard["Name"] in ("Stall", "IdleGPU"))
        timed_out = description.get("SecondaryStatus") == "MaxRuntimeExceeded"
        diagnosis = None
        if hung or timed_out or outcome.status_of(description) == "Failed":
            if not reads:
                _gather(backend, name, evidence, clock)
            diagnosis = evidence.diagnose(silent=hung or (timed_out and guarding.stalled))
        return {outcome.GUARD: guard, outcome.DIAGNOSIS: diagnosis}

    view = _view(name, clock, logs=logs, raw=raw, live=live)
    if isinstance(view, JobView):
        keep(view)
    readers = [evidence, guarding] if reads else []
    follower: Follower = Follower(
        backend,
        name,
        [view, *readers, *observers],
        poll_seconds=poll_seconds,
        clock=clock,
        conclude=conclude,
    )
    return follower.run(wait=wait, strict=strict, timeout=timeout)


def diagnose(
    backend: Followable, name: str, observers: Sequence[Observer] = (), clock: Clock | None = None
) -> tuple[dict[str, Any], Diagnosis]:
    """Return a job's description, and what its log and status show so far."""
    evidence, clock = Evidence(), clock or Clock()
    description = Follower(backend, name, [evidence, *observers], clock=clock).run(wait=False)
    ended = outcome.output_ended_at(description) if outcome.has_ended(description) else None
    quiet = (ended or clock.time()) - evidence.heard_at / 1000
    silent = outcome.status_of(description) != "Failed" and quiet >= _SILENT_SECONDS
    return description, evidence.diagnose(silent=silent)


def _gather(backend: Followable, name: str, evidence: Evidence, clock: Clock) -> None:
    with suppress(AWSError):  # the failure itself matters more than its diagnosis
        Follower(backend, name, [evidence], clock=clock).run(wait=False)


def _view(name: str, clock: Clock, *, logs: bool, raw: bool, live: bool) -> Observer:
    if live and notebook.in_notebook():
        return notebook.NotebookView(name, clock, logs=logs)
    if live and terminal.in_terminal():
        return terminal.TerminalView(name, clock, logs=logs)
    return PlainView(name, logs=logs, raw=raw)
