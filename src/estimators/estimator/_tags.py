"""The tags that a job gets beside the user's own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from estimators._core.tags import joined, jumpstart_tags, project_tags

if TYPE_CHECKING:
    from estimators._plan.options import AllOptions
    from estimators.session import Session


def job_tags(options: AllOptions, session: Session) -> list[dict[str, str]] | None:
    """Return the user's tags, then JumpStart's, the Studio project's and the defaults file's."""
    jumpstart = jumpstart_tags("training", model=options["model_uri"], script=options["source_dir"])
    tags: list[dict[str, str]] | None = joined(
        options["tags"],
        jumpstart if session.settings.include_jumpstart_tags else None,
        project_tags(),
        session._defaults.get("SageMaker.TrainingJob.Tags"),
    )
    return tags
