"""Run every check, and apply `ignore_checks` and `strict`."""

import importlib
import os
import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from estimators._core.findings import Check, Finding
from estimators._plan.checks import (
    debugger,
    distribution,
    guards,
    hardware,
    image,
    inputs,
    limits,
    local,
    options,
    resources,
    rules,
    scheduling,
    script,
    size,
    source,
    values,
)
from estimators._plan.checks.subject import Subject, nearest

_FAMILIES = (
    options,
    limits,
    resources,
    inputs,
    image,
    distribution,
    source,
    size,
    debugger,
    local,
    hardware,
    scheduling,
    script,
    values,
    rules,
    guards,
)
_ORDER = ("error", "warning", "note")


@cache
def catalog() -> dict[str, Check]:
    """Return every check by its code. A new module of this package needs no entry here."""
    modules = [
        importlib.import_module(f"{__package__}.{module.name}")
        for module in pkgutil.iter_modules([os.path.dirname(__file__)])
    ]
    checks = [c for module in modules for c in vars(module).values() if isinstance(c, Check)]
    return {check.code: check for check in sorted(checks, key=lambda check: check.code)}


def is_strict(strict: bool | None) -> bool:
    if strict is not None:
        return strict
    return os.environ.get("ESTIMATORS_STRICT", "").lower() in ("1", "true", "yes")


def run_checks(subject: Subject, earlier: Iterable[Finding]) -> list[Finding]:
    """Return the findings for a job, together with those made while it was being prepared."""
    findings = list(earlier)
    # An option that could not be read was set aside. Saying that it is missing would mislead.
    unread = {
        f.option for f in findings if f.code in (options.BAD_VALUE.code, options.NOT_BUILT.code)
    }
    for family in _FAMILIES:
        findings += [found for found in family.find(subject) if found.option not in unread]
    findings = settled(
        findings, subject.job.options["ignore_checks"], subject.job.options["strict"]
    )
    # No image fits a type or a version that is wrong in itself. Say that once.
    no_image = image.NO_IMAGE.code
    wrong = {f.option for f in findings if f.severity == "error" and f.code != no_image}
    return [f for f in findings if f.code != no_image or f.option not in wrong]


def settled(
    findings: list[Finding], waived: list[str] | None, strict: bool | None
) -> list[Finding]:
    """Drop what is waived, raise warnings to errors if strict, and put errors first."""
    codes = [code.upper() for code in waived or ()]
    for code in codes:
        if code not in catalog():
            close = nearest(code, catalog())
            fix = f"Did you mean {close}?" if close else None
            findings = [
                *findings,
                options.UNKNOWN_CODE("ignore_checks", f"{code!r} is no code.", fix),
            ]
    kept = [
        finding
        for finding in dict.fromkeys(findings)
        if not (finding.code in codes and catalog()[finding.code].waivable)
    ]
    if is_strict(strict):
        kept = [replace(f, severity="error") if f.severity == "warning" else f for f in kept]
    return sorted(kept, key=lambda finding: _ORDER.index(finding.severity))
