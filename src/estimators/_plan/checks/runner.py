"""Run every check, and apply `ignore_checks` and `strict`."""

import importlib
import os
import pkgutil
from collections.abc import Iterable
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
from estimators._plan.checks.subject import Subject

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


@cache
def catalog() -> dict[str, Check]:
    """Return every check by its code. A new module of this package needs no entry here."""
    modules = [
        importlib.import_module(f"{__package__}.{module.name}")
        for module in pkgutil.iter_modules([os.path.dirname(__file__)])
    ]
    checks = [c for module in modules for c in vars(module).values() if isinstance(c, Check)]
    return {check.code: check for check in sorted(checks, key=lambda check: check.code)}


def run_checks(subject: Subject, earlier: Iterable[Finding]) -> list[Finding]:
    """Return the findings for a job, together with those made while it was being prepared."""
    findings = list(earlier)
    # An option that could not be read was set aside. Saying that it is missing would mislead.
    unread = {
        f.option for f in findings if f.code in (options.BAD_VALUE.code, options.NOT_BUILT.code)
    }
    for family in _FAMILIES:
        findings += [found for found in family.find(subject) if found.option not in unread]
    findings = subject.job.policy.apply(findings)
    # No image fits a type or a version that is wrong in itself. Say that once.
    no_image = image.NO_IMAGE.code
    wrong = {f.option for f in findings if f.severity == "error" and f.code != no_image}
    return [f for f in findings if f.code != no_image or f.option not in wrong]
