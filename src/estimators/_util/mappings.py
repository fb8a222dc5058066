"""Write and read the nested mappings that AWS's requests and replies are."""

from collections.abc import Mapping
from typing import Any


def without_none(**members: Any) -> dict[str, Any]:
    """Return the members that have a value."""
    return {name: value for name, value in members.items() if value is not None}


def member_at(request: Any, path: str) -> Any:
    """Return the member at a dotted path, or None. A `*` gives it for each item of a list."""
    name, _, rest = path.partition(".")
    if name == "*":
        return [member_at(item, rest) for item in request] if isinstance(request, list) else None
    value = request.get(name) if isinstance(request, Mapping) else None
    return member_at(value, rest) if rest else value
