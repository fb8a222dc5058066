"""The tags that a job gets beside the user's own."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from estimators._spec.options import AllOptions
    from estimators.session import Session

_PROJECT_FILE = ".sagemaker-code-config"


def as_list(tags: Any) -> Any:
    """Return a mapping of tags as the list that AWS takes. Anything else is left as it is."""
    if isinstance(tags, Mapping):
        return [{"Key": str(key), "Value": str(value)} for key, value in tags.items()]
    return tags


def is_jumpstart(uri: object) -> bool:
    return bool(re.match(r"s3://jumpstart-(private-)?cache-prod-", str(uri)))


def job_tags(options: AllOptions, session: Session) -> list[dict[str, str]] | None:
    """Return the user's tags, then JumpStart's, the Studio project's and the defaults file's."""
    tags: list[dict[str, str]] | None = as_list(options["tags"])
    more = _project_tags()
    if session.settings.include_jumpstart_tags:
        uris = {"model": options["model_uri"], "script": options["source_dir"]}
        more = {
            f"aws-jumpstart-training-{kind}-uri": str(uri)
            for kind, uri in uris.items()
            if is_jumpstart(uri)
        } | more
    for tag in as_list(more) + (session._defaults.get("SageMaker.TrainingJob.Tags") or []):
        if all(tag["Key"] != known.get("Key") for known in tags or ()):
            tags = [*(tags or ()), tag]
    return tags


def _project_tags() -> dict[str, str]:
    """Studio marks a project's checkout with a file, and shows the jobs that carry its tags."""
    try:
        here = Path.cwd()
        path = next(p for f in (here, *here.parents) if (p := f / _PROJECT_FILE).is_file())
        project = json.loads(path.read_bytes())
        return {
            "sagemaker:project-id": project["sagemakerProjectId"],
            "sagemaker:project-name": project["sagemakerProjectName"],
        }
    except (StopIteration, OSError, ValueError, KeyError, TypeError):
        return {}
