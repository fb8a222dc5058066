"""What the settings classes share: a repr, request members and argument checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from estimators._util.objects import is_a
from estimators.exceptions import OptionError, catchable_as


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


def invalid(option: str, value: object, wanted: str) -> OptionError:
    # v2 checks profiler settings with `assert`.
    return catchable_as(OptionError, AssertionError)(
        option, f"{value!r} cannot be used.", f"Give {wanted}."
    )


def require_positive(option: str, value: object, *, whole: bool) -> None:
    if not (isinstance(value, int | float) and value > 0) or (whole and isinstance(value, float)):
        raise invalid(option, value, f"a {'whole ' if whole else ''}number above 0")


def require_collections(option: str, collections: Any) -> None:
    """Raise unless these are the collections of a hook or a rule, or there are none."""
    is_list = isinstance(collections, list | tuple | set)
    if collections and not (is_list and all(is_a(c, "CollectionConfig") for c in collections)):
        fix = 'Pass a list such as [CollectionConfig("losses")].'
        raise OptionError(option, "The collections are not a list of CollectionConfigs.", fix)
