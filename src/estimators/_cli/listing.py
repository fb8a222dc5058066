"""`estimators list`."""

from typing import Annotated, Any

import typer

from estimators._cli.arguments import FormatOption, Region
from estimators._cli.output import Format, print_json, say
from estimators._core.kinds import TRAINING_JOB


def list_jobs(
    contains: Annotated[str, typer.Argument(help="Only names that hold this text.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="How many, newest first.")] = 20,
    local: Annotated[
        bool | None, typer.Option("--local/--aws", help="Only those here, or on AWS.")
    ] = None,
    region: Region = None,
    format: FormatOption = Format.text,
) -> None:
    """List jobs on this machine and, if AWS is set up, on SageMaker."""
    import os

    from estimators._util.aws_errors import calling_aws
    from estimators.local import LocalSession
    from estimators.session import Session

    sessions: dict[str, Session] = {}
    if local or (local is None and os.name == "posix"):
        sessions["local"] = LocalSession()
    if not local:
        aws = Session()
        with calling_aws("read the AWS credentials"):
            is_set_up = aws._clients.region and aws.boto_session.get_credentials()
        if local is False or is_set_up:
            sessions["aws"] = aws
        else:
            say("AWS has no region or credentials here, so only local jobs are listed.")
    rows: list[dict[str, Any]] = [
        {
            "name": job["TrainingJobName"],
            "status": job["TrainingJobStatus"],
            "created": job["CreationTime"],
            "where": where,
        }
        for where, session in sessions.items()
        for job in session._backend.newest(TRAINING_JOB, limit, contains)
    ]
    rows = sorted(rows, key=lambda row: -row["created"].timestamp())[:limit]
    if format == "json":
        return print_json(rows)
    for row in rows:
        created = row["created"].astimezone()
        print(f"{created:%Y-%m-%d %H:%M}  {row['where']:<5}  {row['status']:<10}  {row['name']}")
    return None if rows else say("No jobs.")
