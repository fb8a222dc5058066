"""Rebuild a script's argparse parser from its syntax tree, without running any of it."""

import argparse
import ast
from collections.abc import Iterator
from typing import Any, NoReturn

_TYPES = {"int": int, "float": float}
_GROUPS = ("add_argument_group", "add_mutually_exclusive_group")
_PARSES = ("parse_args", "parse_known_args")
_HARMLESS = ("add_argument", "set_defaults", "error", "print_help", "print_usage")
_COSMETIC = ("prog", "usage", "description", "epilog", "formatter_class", "add_help")
_BRANCHES = (ast.If, ast.For, ast.While, ast.Try, ast.comprehension)


class Rejected(Exception):
    pass


class _Unknown(Exception):
    """The script does something to its parser that reading cannot follow."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Rejected(message)


class ScriptParser:
    """Rejects only what the script is sure to. `required` has the flags of each such option."""

    def __init__(self, tree: ast.AST) -> None:
        self._parents = {child: n for n in ast.walk(tree) for child in ast.iter_child_nodes(n)}
        creations = [call for call in _calls(tree) if _called(call) == "ArgumentParser"]
        touches_argv = any(getattr(node, "attr", None) == "argv" for node in ast.walk(tree))
        if len(creations) != 1 or touches_argv:
            raise _Unknown
        settings = {k.arg: k.value for k in creations[0].keywords if k.arg not in _COSMETIC}
        if settings.keys() - {"allow_abbrev"}:
            raise _Unknown
        self._parser = _Parser(add_help=False, **{str(k): _literal(v) for k, v in settings.items()})
        self.required: list[list[str]] = []
        calls = list(self._calls_on(tree, creations[0]))
        parses = [call for call in calls if _called(call) in _PARSES]
        if not parses or any(call.args or call.keywords for call in parses):
            raise _Unknown
        self._takes_others = any(_called(call) == "parse_known_args" for call in parses)
        for call in calls:
            if _called(call) == "add_argument":
                self._add(call)

    def check(self, arguments: list[str]) -> None:
        _, others = self._parser.parse_known_args(arguments)
        if others and not self._takes_others:
            takes_no_value = others == arguments[1:]
            raise Rejected(
                "it is a flag that takes no value" if takes_no_value else "it is unknown"
            )

    def _calls_on(self, tree: ast.AST, creation: ast.Call) -> Iterator[ast.Call]:
        """Yield the method calls on the variable that `creation` is assigned to, and its groups."""
        statement = self._parents[creation]
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        if len(targets) != 1 or not isinstance(targets[0], ast.Name):
            raise _Unknown
        for node in ast.walk(tree):
            if not (isinstance(node, ast.Name) and node.id == targets[0].id):
                continue
            if isinstance(node.ctx, ast.Store):
                if not _is_made_like(self._parents[node], creation):
                    raise _Unknown
                continue
            call = self._parents.get(self._parents[node])
            if not isinstance(call, ast.Call) or call.func is not self._parents[node]:
                raise _Unknown  # it is passed on or returned, so more may be added elsewhere
            if _called(call) in _GROUPS:
                yield from self._calls_on(tree, call)
            elif _called(call) in _HARMLESS + _PARSES:
                yield call
            else:
                raise _Unknown

    def _add(self, call: ast.Call) -> None:
        flags = [_literal(argument) for argument in call.args]
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if None in given or not all(str(flag).startswith("-") for flag in flags):
            raise _Unknown
        settings: dict[str, Any] = {
            name: _literal(given[name]) for name in ("action", "nargs") if name in given
        }
        kind = getattr(given.get("type"), "id", None) if "type" in given else "str"
        if kind in _TYPES:
            settings["type"] = _TYPES[kind]
        choices = given.get("choices")
        if kind in (*_TYPES, "str") and isinstance(choices, ast.List | ast.Tuple):
            settings["choices"] = _literal(choices)
        if settings.get("action") in ("help", "version"):
            return
        try:
            self._parser.add_argument(*flags, **settings)
        except (argparse.ArgumentError, TypeError, ValueError):
            raise _Unknown from None
        if getattr(given.get("required"), "value", None) is True and not self._is_conditional(call):
            self.required.append(flags)

    def _is_conditional(self, node: ast.AST) -> bool:
        while node in self._parents:
            node = self._parents[node]
            is_main = isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)
            if isinstance(node, _BRANCHES) and not is_main:
                return True
        return False


def parser_of(tree: ast.AST) -> ScriptParser | None:
    """Return the script's parser, if reading the script shows all of it."""
    try:
        return ScriptParser(tree)
    except (_Unknown, RecursionError):
        return None


def bool_flags(tree: ast.AST) -> set[str]:
    """Return the flags that are declared with `type=bool`."""
    return {
        str(flag.value)
        for call in _calls(tree)
        if _called(call) == "add_argument"
        and any(k.arg == "type" and getattr(k.value, "id", None) == "bool" for k in call.keywords)
        for flag in call.args
        if isinstance(flag, ast.Constant)
    }


def _calls(tree: ast.AST) -> Iterator[ast.Call]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def _called(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _is_made_like(statement: ast.AST, creation: ast.Call) -> bool:
    return getattr(statement, "value", None) is creation


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise _Unknown from None
