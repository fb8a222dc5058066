"""A plan as people read it."""

import shlex
from collections.abc import Iterator

from estimators._core import distribution
from estimators._core.channels import uri_of
from estimators._core.hyperparameters import decode, script_arguments
from estimators._plan.plan import Plan
from estimators._util.secrets import mask_text, masked, secrets_of
from estimators._util.text import counted, printable, size_text


def plan_text(plan: Plan, *, with_findings: bool = True) -> str:
    lines = [
        f"{label if index == 0 else '':<11}{printable(line)}"
        for label, values in sections(plan)
        if with_findings or label != "Findings"
        for index, line in enumerate(values)
    ]
    return "\n".join(lines)


def sections(plan: Plan) -> list[tuple[str, list[str]]]:
    """Return the plan as labelled lines, with secrets masked."""
    secrets = secrets_of(plan.request)
    return [
        (label, [mask_text(line, secrets) for line in lines])
        for label, lines in _sections(plan)
        if lines
    ]


def _sections(plan: Plan) -> Iterator[tuple[str, list[str]]]:
    job = plan._job
    yield "Job", [f"{job.name} {'on this machine' if job.is_local else 'in ' + job.region}"]
    yield "Image", ["none: this Python runs the script" if job.is_local else job.image_uri]
    yield "Instances", [_instances(plan)]
    yield "Data", [f"{c['ChannelName']}: {uri_of(c) or 'a file system'}" for c in job.channels]
    yield "Output", [str(job.options["output_path"])]
    yield "Files", _files(plan)
    sent = masked({"HyperParameters": job.hyperparameters})["HyperParameters"]
    if "sagemaker_program" in sent:
        command = [str(decode(sent["sagemaker_program"])), *script_arguments(sent)]
        yield "Script", [shlex.join(command)]
    else:
        yield "Settings", [f"{key} = {value}" for key, value in sorted(sent.items())]
    yield "Debugger", [str(job.debugger)]
    yield "Findings", [f"{found.severity} {found}" for found in plan.findings] or ["none"]


def _instances(plan: Plan) -> str:
    job, options = plan._job, plan._job.options
    if groups := options["instance_groups"]:
        machines = " + ".join(f"{g.instance_count} x {g.instance_type}" for g in groups)
    else:
        machines = f"{job.instance_count} x {' or '.join(job.instance_types) or '?'}"
    spot = ["spot"] if options["use_spot_instances"] else []
    strategies = map(str, distribution.enabled(options["distribution"]))
    return ", ".join([machines, *spot, *strategies, f"at most {options['max_run']} s"])


def _files(plan: Plan, shown: int = 8) -> list[str]:
    if not plan._job.source:
        return []
    files = plan._job.source.files
    total = size_text(sum(file.size for file in files))
    largest = sorted(files, key=lambda file: -file.size)[:shown]
    rest = [f"  and {len(files) - shown} more"] if len(files) > shown else []
    heading = f"{counted(len(files), 'file')}, {total}"
    return [heading, *(f"  {file.name} ({size_text(file.size)})" for file in largest), *rest]
