"""The reasons why a file would no longer work once it is rewritten."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

from estimators._migrate import package
from estimators._migrate.abstract_values import Held, Role, Side, Thing, Things
from estimators._migrate.flow import Flow, called
from estimators._migrate.program import Program, Remark
from estimators._migrate.references import References
from estimators._migrate.scopes import Scopes

#: Each package's predictors only call a method of these, so they may be mixed.
_TRAVELS = re.compile(r"(Des|S)erializer$")
#: Whatever is got from these is a placeholder in a pipeline, though it may look like text.
_PIPELINES = "sagemaker.workflow."
#: v2's jobs join the run of Experiments that is open around them, without being handed it.
_RUNS = "sagemaker.experiments."
_SET_IN_CONTAINERS = re.compile(r"SM_(MODEL_DIR|OUTPUT_DATA_DIR|HOSTS|CHANNEL_\w+)")


class Hazards:
    def __init__(self, program: Program, scopes: Scopes, references: References) -> None:
        self._program = program
        self._scopes = scopes
        self._references = references
        self._flow = Flow(program, scopes, references)

    def __iter__(self) -> Iterator[Remark]:
        for call in self._program.nodes(ast.Call):
            callee, args = called(call)
            yield from self._crossings(self._flow.of(callee), [*args, *call.keywords])
            yield from self._options(call, self._flow.of(callee))
            yield from self._in_a_run(call, self._flow.of(callee))
        for assignment in self._program.nodes(ast.Assign):
            for target in (t for t in assignment.targets if isinstance(t, ast.Attribute)):
                yield from self._crossings(self._flow.of(target.value), [assignment.value])
        yield from self._missing_members()
        yield from self._errors_of_v2()
        yield from self._broken_cells()
        yield from self._runs_in_a_container()

    def _crossings(self, receivers: Things, values: list[Any]) -> Iterator[Remark]:
        ours = _first(t for t in receivers if t.side is Side.OURS and _is_at_hand(t))
        theirs = _first(t for t in receivers if t.side is Side.V2 and _is_at_hand(t))
        for value in values:
            things = self._flow.of(value)
            if theirs and (given := _first(filter(_is_foreign_to_v2, things))):
                receiver = f"{theirs.target}, which stays on v2"
            elif ours and (given := _first(filter(_is_foreign_to_us, things))):
                receiver = f"this package's {_name(ours)}, which cannot use it"
            else:
                continue
            whose = "This package's" if given.side is Side.OURS else "v2's"
            made = self._program.remark(given.origin, "")
            place = f"cell {made.cell}, line {made.line}" if made.cell else f"line {made.line}"
            text = f"{whose} {_name(given)} (from {place}) would be handed to {receiver}."
            yield self._program.remark(value, text)

    def _options(self, call: ast.Call, callees: Things) -> Iterator[Remark]:
        ours = [t for t in callees if t.side is Side.OURS and t.role is not Role.INSTANCE]
        # `submit` and `map` have keywords of their own.
        if not ours or any(thing.subclassed for thing in ours) or called(call)[0] is not call.func:
            return
        args, keywords = self._references.literals(call)
        refused = (set(package.refused_options(thing.target, args, keywords)) for thing in ours)
        for option in set.intersection(*refused):
            node = next((keyword for keyword in call.keywords if keyword.arg == option), call)
            text = f"This package's {_name(_first(ours))} would refuse this {option}."
            yield self._program.remark(node, text)

    def _in_a_run(self, call: ast.Call, callees: Things) -> Iterator[Remark]:
        launches = (t for t in callees if t.side is Side.OURS and t.role is Role.FUNCTION)
        if not any(thing.target.__name__ in ("fit", "transform") for thing in launches):
            return
        for block in (node for node in self._program.around(call) if isinstance(node, ast.With)):
            managers = (thing for item in block.items for thing in self._flow.of(item.context_expr))
            if any(thing.side is Side.V2 and thing.target.startswith(_RUNS) for thing in managers):
                text = "The job would no longer join the run of Experiments that is open here."
                yield self._program.remark(call, text)

    def _missing_members(self) -> Iterator[Remark]:
        own = self._own_members()
        for node in self._program.nodes(ast.Attribute):
            owners = [
                thing
                for thing in self._flow.of(node.value)
                if thing.side is Side.OURS and thing.role is not Role.FUNCTION and not thing.held
            ]
            if not owners or node.attr in own:
                continue
            if not any(package.has_member(thing.target, node.attr) for thing in owners):
                text = f"This package's {_name(_first(owners))} has no {node.attr}."
                yield self._program.remark(node, text)._replace(line=node.end_lineno or 0)

    def _own_members(self) -> set[str]:
        """Return the attributes that the file defines, sets, or asks about before reading."""
        own = set()
        for node in self._program.nodes(ast.AST):
            match node:
                case ast.Attribute(attr=name, ctx=ast.Store()):
                    own.add(name)
                case ast.Call(ast.Name("hasattr" | "setattr"), [_, ast.Constant(str(name)), *_]):
                    own.add(name)
        for name, bindings in self._scopes.names.items():
            if any(isinstance(self._program.holder(node), ast.ClassDef) for node in bindings):
                own.add(name)
        return own

    def _errors_of_v2(self) -> Iterator[Remark]:
        uses = [use for use in self._references.uses if not use.bindings[0].already_ours]
        if all(use.moves or "__version__" in use.path for use in uses):
            return
        for use in uses:
            if use.moves and isinstance(use.value, type) and issubclass(use.value, Exception):
                text = f"This package's {use.path[-1]} would not catch what v2 still raises."
                yield self._program.remark(use.node, text)

    def _broken_cells(self) -> Iterator[Remark]:
        telling = {package.V2, *(found.binding.name for found in self._references.imports)}
        for name, bindings in self._scopes.names.items():
            if any(t.side is not Side.FILE for b in bindings for t in self._flow.bound_to(b)):
                telling.add(name)
        for cell, error in self._program.broken.items():
            if names := sorted(telling.intersection(re.findall(r"(?<![\w./-])\w+", cell.text))):
                text = f"This does not parse ({error.msg}), so its use of {names[0]} is not known."
                yield Remark(cell.number, error.lineno or 1, text)

    def _runs_in_a_container(self) -> Iterator[Remark]:
        signs: list[ast.AST] = [
            node
            for node in self._program.nodes(ast.Constant)
            if isinstance(node.value, str) and _SET_IN_CONTAINERS.fullmatch(node.value)
        ]
        signs += [n for n in self._program.nodes(ast.FunctionDef) if n.name == "model_fn"]
        launches = any(hasattr(use.value, "fit") for use in self._references.uses)
        if signs and not launches and self._program.cell(signs[0]).number is None:
            text = "This seems to run in a job's container, where this package is not installed."
            yield self._program.remark(signs[0], text)


def _is_at_hand(thing: Thing) -> bool:
    return thing.held is not Held.AS_ITEM


def _is_foreign_to_v2(thing: Thing) -> bool:
    is_object = thing.side is Side.OURS and thing.role is not Role.FUNCTION
    return is_object and not _TRAVELS.search(thing.target.__name__)


def _is_foreign_to_us(thing: Thing) -> bool:
    if thing.side is not Side.V2 or _TRAVELS.search(thing.target):
        return False
    if thing.role is Role.DERIVED:  # mostly text, such as a URI
        return bool(thing.target.startswith(_PIPELINES))
    return not thing.target.endswith(".Session")


def _name(thing: Any) -> str:
    if thing.side is Side.V2:
        return str(thing.target).rpartition(".")[2]
    owner = f"{thing.owner.__name__}." if thing.role is Role.FUNCTION and thing.owner else ""
    return f"{owner}{thing.target.__name__}"


def _first(things: Iterable[Thing]) -> Thing | None:
    """Choose one to name, the same one on each run. A base class comes before its subclasses."""

    def order(thing: Thing) -> tuple[int, str, int]:
        depth = len(getattr(thing.owner or thing.target, "__mro__", ()))
        return depth, _name(thing), getattr(thing.origin, "lineno", 0)

    return min(things, key=order, default=None)
