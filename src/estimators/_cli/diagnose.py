"""`estimators diagnose`."""

from __future__ import annotations

import os
import re
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from estimators._cli.arguments import FormatOption, Region, Where, session_of
from estimators._cli.output import Exit, Format, leave, print_json, say

if TYPE_CHECKING:
    from estimators._run.follow.diagnosis import Diagnosis

#: What stands before a line: from `estimators logs`, in a local job's folder, and from the
#: CloudWatch console or `aws logs tail`.
_PREFIX = re.compile(
    r"\[(?P<shown>algo-\d+)\] ?|(?P<ms>\d{13}) (?P<local>algo-\d+) "
    r"|(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?P<part>\.\d{1,9})?(?:Z|[-+][\d:]{5})[ \t]"
    r"(?:[\w-]{1,63}/(?P<stream>algo-\d+)-\d+ )?"
)
_HYPERPARAMETER = re.compile(r"SM_HP_([\w-]+)=(.+)")
_LONGEST_LINE = 1 << 20


def diagnose(
    job: Annotated[str, typer.Argument(help="A job's name, or a saved log.", show_default=False)],
    local: Where = None,
    region: Region = None,
    format: FormatOption = Format.text,
) -> None:
    """Say why a job failed or hangs. Exits 3 if it failed or was stopped."""
    from estimators._run.follow import follower, outcome
    from estimators._run.follow.diagnosis import Diagnosis
    from estimators._run.follow.events import Observer
    from estimators._run.follow.text import render
    from estimators._util.secrets import masked

    class Notices(Observer):
        def on_notice(self, message: str) -> None:
            say(message)

    status = verdict = None
    if os.path.isfile(job) or re.search(r"[./\\]", job):  # no job's name has these
        diagnosis = _of_file(job)
    else:
        backend = session_of(job, local)._backend
        description, diagnosis = follower.diagnose(backend, job, [Notices()])
        status, ended = outcome.status_of(description), outcome.has_ended(description)
        verdict = outcome.verdict(job, masked(description)) if ended else f"Job {job} is running."
    if status == "Completed":
        diagnosis = Diagnosis(None, [], None, [])
    signature = diagnosis.signature
    if format == "json":
        print_json(
            {
                "status": status,
                "first_host": diagnosis.host,
                "traceback": "\n".join(diagnosis.traceback) or None,
                "signature": signature and signature.id,
                "cause": signature and signature.cause,
                "evidence": diagnosis.evidence,
                "fix": signature and signature.fix,
            }
        )
    else:
        text = "There is no failure to explain." if status == "Completed" else diagnosis.text()
        print(render("\n".join(filter(None, [verdict and verdict.partition("\n")[0], text]))))
    leave(Exit.JOB_FAILED if status in ("Failed", "Stopped") else 0)


def _of_file(path: str) -> Diagnosis:
    from estimators._backends.protocol import LogLine
    from estimators._run.follow.diagnosis import Evidence
    from estimators._run.follow.text import Cleaner, render
    from estimators._util.secrets import is_secret
    from estimators._util.text import text_of

    evidence, cleaner = Evidence(), Cleaner()
    with open(path, "rb") as file, text_of(file, "replace", newline="\n") as lines:
        host, time, is_timed = "", 0, False
        for line in iter(lambda: lines.readline(_LONGEST_LINE), ""):
            prefix = _PREFIX.match(line)
            if prefix or not is_timed:  # in an export, a bare line goes on with the event before it
                host = (
                    (prefix["shown"] or prefix["local"] or prefix["stream"] or "") if prefix else ""
                )
                stated = _milliseconds(prefix) if prefix else None
                time, is_timed = stated or time + 1, bool(stated)
            text = line[prefix.end() if prefix else 0 :].rstrip("\r\n")
            # There is no job to ask for its secrets, but the toolkit has printed them.
            echo = _HYPERPARAMETER.match(render(text)) if "SM_HP_" in text else None
            if echo and is_secret(echo[1], echo[2]):
                cleaner.learn([echo[2]])
            evidence.on_line(cleaner.line(LogLine(host, time, text)))
    # Nothing says whether the job failed or hung, but one that hangs has no traceback.
    as_failed = evidence.diagnose()
    return as_failed if as_failed.traceback else evidence.diagnose(silent=True)


def _milliseconds(prefix: re.Match[str]) -> int | None:
    """Streams may have been saved one after the other, so the file's order is not enough."""
    if not prefix["time"]:
        return int(prefix["ms"]) if prefix["ms"] else None
    try:
        moment = datetime.fromisoformat(f"{prefix['time']}+00:00")  # one file has one zone
    except ValueError:
        return None
    return int((moment.timestamp() + float(prefix["part"] or 0)) * 1000)
