"""What the settings classes share: a repr, request members and argument checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from estimators.exceptions import OptionError, _also

__all__ = ["Settings", "given", "invalid", "is_a", "require_positive"]


class Settings:
    """Shows the attributes that are set."""

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"{type(self).__name__}({', '.join(shown)})"


def given(**members: Any) -> dict[str, Any]:
    """Return the members that are not None, with mappings copied."""
    return {
        name: dict(value) if isinstance(value, Mapping) else value
        for name, value in members.items()
        if value is not None
    }


def is_a(value: object, ours: type) -> bool:
    """Like `isinstance`, but v2's class of the same name counts too."""
    return any(kind.__name__ == ours.__name__ for kind in type(value).__mro__)


def invalid(option: str, value: object, wanted: str) -> OptionError:
    # v2 checks profiler settings with `assert`.
    return _also(OptionError, AssertionError)(
        option, f"{value!r} cannot be used.", f"Give {wanted}."
    )


def require_positive(option: str, value: object, *, whole: bool) -> None:
    if not (isinstance(value, int | float) and value > 0) or (whole and isinstance(value, float)):
        raise invalid(option, value, f"a {'whole ' if whole else ''}number above 0")
