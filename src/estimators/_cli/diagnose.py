"""`estimators diagnose`."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from estimators._cli.arguments import FormatOption, Region, Where, session_of
from estimators._cli.output import Exit, Format, leave, print_json

if TYPE_CHECKING:
    from estimators._watch.diagnosis import Diagnosis

#: As `estimators logs` prints a host, and as a local job's folder keeps it.
_HOST = re.compile(r"\[(algo-\d+)\] ?|\d{13} (algo-\d+) ")
_LONGEST_LINE = 1 << 20


def diagnose(
    job: Annotated[str, typer.Argument(help="A job's name, or a saved log.", show_default=False)],
    local: Where = None,
    region: Region = None,
    format: FormatOption = Format.text,
) -> None:
    """Say why a job failed or hangs. Exits 3 if it failed or was stopped."""
    from estimators._spec.secrets import masked
    from estimators._watch import follower, outcome
    from estimators._watch.text import render

    status = verdict = None
    if os.path.isfile(job) or re.search(r"[./\\]", job):  # no job's name has these
        diagnosis = _of_file(job)
    else:
        description, diagnosis = follower.diagnose(session_of(job, local)._backend, job)
        status, ended = outcome.status_of(description), outcome.has_ended(description)
        verdict = outcome.verdict(job, masked(description)) if ended else f"Job {job} is running."
    signature = diagnosis.signature if status != "Completed" else None
    if format == "json":
        print_json(
            {
                "status": status,
                "first_host": diagnosis.host,
                "traceback": "\n".join(diagnosis.traceback) or None,
                "signature": signature and signature.id,
                "cause": signature and signature.cause,
                "evidence": diagnosis.evidence if signature else [],
                "fix": signature and signature.fix,
            }
        )
    else:
        text = "There is no failure to explain." if status == "Completed" else diagnosis.text()
        print(render("\n".join(filter(None, [verdict and verdict.partition("\n")[0], text]))))
    leave(Exit.JOB_FAILED if status in ("Failed", "Stopped") else 0)


def _of_file(path: str) -> Diagnosis:
    from estimators._backends.protocol import LogLine
    from estimators._watch.diagnosis import Evidence
    from estimators._watch.text import Cleaner

    evidence, cleaner = Evidence(), Cleaner()
    with open(path, "rb") as file:
        is_utf16 = file.read(2) in (b"\xff\xfe", b"\xfe\xff")  # as PowerShell's > writes
    encoding = "utf-16" if is_utf16 else "utf-8-sig"
    with open(path, encoding=encoding, errors="replace", newline="\n") as lines:
        for number, line in enumerate(iter(lambda: lines.readline(_LONGEST_LINE), "")):
            host = _HOST.match(line)
            name, text = (host[1] or host[2], line[host.end() :]) if host else ("", line)
            evidence.on_line(cleaner.line(LogLine(name, number, text.rstrip("\r\n"))))
    return evidence.diagnose(silent=True)
