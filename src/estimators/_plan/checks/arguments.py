"""Rebuild a script's argparse parser from its syntax tree, without running any of it."""

import argparse
import ast
import re
import shlex
from collections.abc import Iterator
from typing import Any, NoReturn

_TYPES = {"int": int, "float": float}
_GROUPS = ("add_argument_group", "add_mutually_exclusive_group")
_PARSES = ("parse_args", "parse_known_args")
_HARMLESS = ("add_argument", "set_defaults", "error", "print_help", "print_usage")
_COSMETIC = ("prog", "usage", "description", "epilog", "formatter_class", "add_help")
#: What runs all of its parts whenever it runs itself.
_STRAIGHT = (ast.Module, ast.Expr, ast.Assign, ast.AnnAssign, ast.Return, ast.Call, ast.keyword)
_STRAIGHT_VALUES = (ast.Attribute, ast.Subscript, ast.Starred, ast.Tuple)


class _Rejected(Exception):
    pass


class _Unknown(Exception):
    """The script does something to its parser that reading cannot follow."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _Rejected(message)


class ScriptParser:
    """Rejects only what the script is sure to. `required` has the flags of each such option."""

    def __init__(self, tree: ast.AST) -> None:
        self._tree = tree
        self._called: dict[str, bool] = {}
        self._parents = {child: n for n in ast.walk(tree) for child in ast.iter_child_nodes(n)}
        creations = [call for call in _calls(tree) if _called(call) == "ArgumentParser"]
        touches_argv = any(_name(node) == "argv" for node in ast.walk(tree))
        if len(creations) != 1 or touches_argv or not _is_argparses(tree, creations[0]):
            raise _Unknown
        settings = {k.arg: k.value for k in creations[0].keywords if k.arg not in _COSMETIC}
        if settings.keys() - {"allow_abbrev"} or len(creations[0].args) > 4:
            raise _Unknown
        self._parser = _Parser(add_help=False, **{str(k): _literal(v) for k, v in settings.items()})
        self.required: list[list[str]] = []
        calls = list(self._calls_on(tree, creations[0]))
        parses = [call for call in calls if _called(call) in _PARSES]
        if any(c.args or c.keywords for c in parses) or not any(map(self._surely_runs, parses)):
            raise _Unknown
        #: The flags that are declared on some runs only, so that nothing is certain about them.
        self._doubtful: list[str] = []
        self._takes_others = any(_called(call) == "parse_known_args" for call in parses)
        for call in calls:
            if _called(call) == "add_argument":
                self._add(call)

    def objection(self, flag: str, value: str) -> str | None:
        """Return why the script would refuse an argument in any image, if it would."""
        if any(other.startswith(flag) for other in self._doubtful):
            return None
        # Pythons differ on what is a negative number.
        if value.startswith("-") and not re.fullmatch(r"-\d*\.?\d+", value):
            return None
        try:
            # Older toolkits go through a shell, which splits a value and drops an empty one.
            words = shlex.split(value)
        except ValueError:
            words = [value]
        return self._objection([flag, *words]) and self._objection([flag, value])

    def _objection(self, arguments: list[str]) -> str | None:
        try:
            _, others = self._parser.parse_known_args(arguments)
        except _Rejected as reason:
            return str(reason)
        if not others or self._takes_others:
            return None
        return "it is a flag that takes no value" if others == arguments[1:] else "it is unknown"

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
        if settings.get("action") in ("help", "version") or not self._surely_runs(call):
            self._doubtful += map(str, flags)
            return
        try:
            self._parser.add_argument(*flags, **settings)
        except (argparse.ArgumentError, TypeError, ValueError):
            raise _Unknown from None
        if getattr(given.get("required"), "value", None) is True:
            self.required.append(flags)

    def _surely_runs(self, node: ast.AST) -> bool:
        """Whether no branch, handler or uncalled function lies between the top and a node."""
        while parent := self._parents.get(node):
            if isinstance(parent, ast.FunctionDef):
                before = parent.body[: parent.body.index(node)] if node in parent.body else None
                if before is None or parent.decorator_list or any(map(_may_return, before)):
                    return False
                return self._is_surely_called(parent.name)
            is_main = isinstance(parent, ast.If) and node in parent.body and _tests_main(parent)
            if not (is_main or isinstance(parent, _STRAIGHT + _STRAIGHT_VALUES)):
                return False
            node = parent
        return True

    def _is_surely_called(self, function: str) -> bool:
        if function not in self._called:
            self._called[function] = False  # which ends a recursion
            calls = (c for c in _calls(self._tree) if getattr(c.func, "id", None) == function)
            self._called[function] = any(map(self._surely_runs, calls))
        return self._called[function]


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
    return _name(call.func)


def _name(node: ast.AST) -> str | None:
    return getattr(node, "attr", None) or getattr(node, "id", None) or getattr(node, "name", None)


def _is_argparses(tree: ast.AST, creation: ast.Call) -> bool:
    """Other libraries have a class of the same name, which takes more."""
    used = ast.unparse(creation.func)
    meanings = {
        f"{getattr(node, 'module', None) or ''}.{alias.name}".lstrip(".")
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (alias.asname or alias.name) == used.partition(".")[0]
    }
    return meanings == {"argparse" if "." in used else "argparse.ArgumentParser"}


def _tests_main(branch: ast.If) -> bool:
    return ast.unparse(branch.test) == "__name__ == '__main__'"


def _may_return(statement: ast.stmt) -> bool:
    is_function = isinstance(statement, ast.FunctionDef)
    return not is_function and any(isinstance(node, ast.Return) for node in ast.walk(statement))


def _is_made_like(statement: ast.AST, creation: ast.Call) -> bool:
    return getattr(statement, "value", None) is creation


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise _Unknown from None
