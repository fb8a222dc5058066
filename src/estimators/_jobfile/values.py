"""Turn nodes into values. What a scalar means depends on the type that is wanted there."""

import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from estimators._plan.yaml_nodes import Node, Place

# A default that is never closed matches too, or each further `${` would scan to the end again.
_VARIABLE = re.compile(r"\$\$\{|\$\{([A-Za-z_]\w*)(?:\}|:-([^}]*)\}?)")
_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {
    w: word == "true" for word in ("true", "false") for w in (word, word.title(), word.upper())
}
# As in JSON: 007, 0x1F, 1_000, 12:30 and 2024-01-01 stay text, and 1e-3 is a number.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,30})")
_EXPONENT = r"[eE](\+?[0-9]{1,2}|-[0-9]{1,3})"
_FLOAT = re.compile(rf"-?(((0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)({_EXPONENT})?|[0-9]+{_EXPONENT})")


class Converter:
    """`on_unset` hears of each `${NAME}` that the environment lacks."""

    def __init__(
        self, environment: Mapping[str, str], on_unset: Callable[[str, Place], None]
    ) -> None:
        self._environment = environment
        self._on_unset = on_unset

    def value(self, node: Node, hint: Any) -> Any:
        choices = _choices(hint)
        if isinstance(node.value, list):
            return [self.value(child, _item(choices)) for child in node.value]
        if isinstance(node.value, dict):
            return {k: self.value(v, _member(choices, k)) for k, v in node.value.items()}
        text = _VARIABLE.sub(lambda match: self._variable(match, node.place), node.value)
        if not node.plain:
            return text
        if node.value in _NULLS:
            return None
        wants_text = str in choices and not {int, float, Any} & set(choices)
        if text in _BOOLEANS and (bool in choices or not wants_text):
            return _BOOLEANS[text]
        if wants_text:
            return text
        if _INTEGER.fullmatch(text):
            return int(text)
        return float(text) if _FLOAT.fullmatch(text) else text

    def _variable(self, match: re.Match[str], place: Place) -> str:
        name, default = match.groups()
        if name is None:
            return "${"
        if not match[0].endswith("}"):
            return match[0]
        if name not in self._environment and default is None:
            self._on_unset(name, place)
        return self._environment.get(name) or default or ""


def keys_at(hint: Any, steps: Iterable[str | int]) -> list[str]:
    """Return the keys that a mapping may have, at some keys and indices below a type."""
    for step in steps:
        hint = _item(_choices(hint)) if isinstance(step, int) else _member(_choices(hint), step)
    return [key for choice in _choices(hint) for key in _fields(choice)]


def _choices(hint: Any) -> list[Any]:
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return [choice for part in typing.get_args(hint) for choice in _choices(part)]
    return [hint]


def _is(hint: Any, container: type) -> bool:
    return typing.get_origin(hint) is container


def _fields(hint: Any) -> Mapping[str, Any]:
    is_class = not typing.get_origin(hint) and isinstance(hint, type)
    return hint.model_fields if is_class and issubclass(hint, BaseModel) else {}


def _item(choices: list[Any]) -> Any:
    return next((typing.get_args(c)[0] for c in choices if _is(c, list)), Any)


def _member(choices: list[Any], key: str) -> Any:
    """Return the type of a mapping's member: a model's field of that name, or a dict's values."""
    for choice in choices:
        if key in _fields(choice):
            return _fields(choice)[key].annotation
    return next((typing.get_args(c)[1] for c in choices if _is(c, dict)), Any)
