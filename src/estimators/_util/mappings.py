"""Write and read the nested mappings that AWS's requests and replies are."""

from collections.abc import Mapping
from typing import Any


def without_none(**members: Any) -> dict[str, Any]:
    """Return the members that have a value."""
    return {name: value for name, value in members.items() if value is not None}


def member_at(request: Any, path: str) -> Any:
    """Return the member at a dotted path of a request or a description, or None."""
    for name in path.split("."):
        request = request.get(name) if isinstance(request, Mapping) else None
    return request
