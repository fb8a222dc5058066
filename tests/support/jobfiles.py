"""Write job files over a sound one, and read them as the command does."""

import re
from pathlib import Path

from estimators._cli.findings import records
from estimators._jobfile.job import JobFile
from scripts.generate_docs import SOUND_JOB

FORMAT_1 = Path(__file__).parents[1] / "unit" / "jobfile" / "data" / "format-1.yaml"


def over_sound(lines=""):
    """Return `lines`, followed by the keys of a sound PyTorch job that they do not set."""
    taken = re.findall(r"^(\w+):", lines, re.MULTILINE)
    kept = [line for line in SOUND_JOB.splitlines() if line.partition(":")[0] not in taken]
    return "\n".join([*filter(None, [lines]), *kept, ""])


def write_job(lines="", name="job.yaml"):
    Path(name).write_text(over_sound(lines), encoding="utf-8")
    return Path(name)


def read(content, *changes, online=False, **overrides):
    """Return the plan and the finding records of a whole file in the working folder."""
    path = Path("job.yaml")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    job = JobFile(path, changes, **overrides)
    plan, findings = job.plan(online=online)
    return plan, records(job, findings)


def found(lines, *changes, **arguments):
    return read(over_sound(lines), *changes, **arguments)[1]


def codes_of(lines, *changes, **arguments):
    return [record["code"] for record in found(lines, *changes, **arguments)]


def request_of(lines, *changes):
    plan, findings = read(over_sound(lines), *changes)
    assert [record for record in findings if record["severity"] == "error"] == []
    return plan.request
