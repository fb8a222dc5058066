"""A plan as a notebook shows it."""

from estimators._plan.plan import Plan
from estimators._plan.plan_text import sections
from estimators._util import markup
from estimators._util.text import counted, printable

_COLOURS = {"error": markup.RED, "warning": markup.AMBER, "note": markup.GREY}


def as_html(plan: Plan) -> str:
    rows = {label: list(map(printable, lines)) for label, lines in sections(plan)}
    findings = [
        markup.callout(text, _COLOURS[finding.severity])
        for finding, text in zip(plan.findings, rows.pop("Findings"), strict=False)
    ]
    errors = len(plan._of_severity("error"))
    state = (counted(errors, "error"), markup.RED) if errors else ("Ready to launch", markup.GREEN)
    table = markup.facts((label, "\n".join(lines)) for label, lines in rows.items())
    return markup.card("Plan", markup.badge(*state), [table, *findings])
