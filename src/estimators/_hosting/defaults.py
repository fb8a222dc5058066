"""What the defaults file adds to hosting requests."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from estimators._core.instances import has_local_disk
from estimators._core.tags import joined, project_tags

if TYPE_CHECKING:
    from estimators.session import Session


def tags_for(session: Session, resource: str, tags: Any) -> Any:
    """Return `tags`, then the Studio project's, then the defaults file's for that resource."""
    return joined(tags, project_tags(), session._defaults.get(f"SageMaker.{resource}.Tags"))


def volume_key_for(session: Session, instance_types: Iterable[str]) -> str | None:
    """Return the defaults file's key for an endpoint, unless no instance has a volume for it."""
    if all(map(has_local_disk, instance_types)):
        return None
    key: str | None = session._defaults.get("SageMaker.EndpointConfig.KmsKeyId")
    return key


def capture_key_for(session: Session) -> str | None:
    """Return the defaults file's key for the data that an endpoint captures."""
    key: str | None = session._defaults.get("SageMaker.EndpointConfig.DataCaptureConfig.KmsKeyId")
    return key
