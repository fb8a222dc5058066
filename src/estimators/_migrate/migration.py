"""Work out what migrating one file comes to. Nothing is written here."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from estimators._migrate import magics, package
from estimators._migrate.documents import Cell, Document, Edit, edited
from estimators._migrate.hazards import Hazards
from estimators._migrate.package import V2
from estimators._migrate.program import Program, Remark
from estimators._migrate.references import References, label
from estimators._migrate.rewriting import Rewriting
from estimators._migrate.scopes import Scopes

_IMPORTS_V2 = re.compile(rf"^[ \t]*(?:import|from)[ \t]+{V2}\b", re.MULTILINE)


@dataclass
class Migration:
    """What a file would become, and what there is to say about it.

    Attributes:
        content: The new bytes, or None if the file stays as it is.
        cells: The new text of each cell that changes.
        kept: The names that stay on v2.
        reasons: Why the file is left alone, though it has names that could move.
        notes: What is not rewritten and may need a look.
        modules: The last name of each module that it imports.
    """

    content: bytes | None = None
    cells: dict[Cell, str] = field(default_factory=dict)
    kept: list[Remark] = field(default_factory=list)
    reasons: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    modules: dict[str, Remark] = field(default_factory=dict)

    def leave_alone(self, *reasons: Remark) -> None:
        self.content, self.cells = None, {}
        self.reasons = _in_order([*self.reasons, *reasons])


def migration_of(content: bytes, *, notebook: bool) -> Migration:
    if V2.encode() not in content:
        return Migration()
    document = Document(content, notebook=notebook)
    try:
        return _migration(document)
    except RecursionError:
        return Migration(reasons=[Remark(None, 1, "It is nested too deeply to be followed.")])


def _migration(document: Document) -> Migration:
    program = Program(document.cells)
    scopes = Scopes(program.trees)
    references = References(program, scopes)
    edits = list(Rewriting(program, scopes, references).edits())
    by_cell: defaultdict[Cell, list[Edit]] = defaultdict(list)
    for cell, edit in edits:
        by_cell[cell].append(edit)
    result = Migration(
        content=document.content_with(edits) if edits else None,
        cells={c: edited(c.text, by_cell[c]) for c in document.cells if c in by_cell},
        kept=_in_order(_kept(program, references)),
        notes=_in_order(_notes(document, program)),
        modules=dict(_modules(program)),
    )
    hides_imports = any(_IMPORTS_V2.search(cell.text) for cell in program.broken)
    if (edits or hides_imports) and (reasons := list(Hazards(program, scopes, references))):
        result.leave_alone(*reasons)
    return result


def _kept(program: Program, references: References) -> Iterator[Remark]:
    """Name each at its import if that spells it out, and otherwise at its first use."""
    places: dict[str, ast.AST] = {}
    for found in references.imports:
        if not references.can_move(found) and (found.binding.is_root or not found.binding.uses):
            places.setdefault(label(found.path), found.alias)
    imports = {found.binding: found for found in reversed(references.imports)}
    for use in (use for use in references.uses if not use.moves):
        found = imports.get(use.bindings[0], references.imports[0])
        is_spelled_out = label(found.path) == use.label and not found.binding.is_root
        places.setdefault(use.label, found.alias if is_spelled_out else use.node)
    return (program.remark(node, name) for name, node in places.items())


def _notes(document: Document, program: Program) -> Iterator[Remark]:
    for node in program.nodes(ast.Constant):
        dotted = isinstance(node.value, str) and re.fullmatch(rf"{V2}\.([\w.]+)", node.value)
        if dotted and package.find(tuple(dotted[1].split("."))):
            yield program.remark(node, f"The text {node.value!r} is not rewritten.")
    for cell in document.cells:
        magic = magics.other_language(cell.text) if cell.number else None
        if magic and (found := _IMPORTS_V2.search(cell.text)):
            line = cell.text.count("\n", 0, found.start()) + 1
            yield Remark(cell.number, line, f"An import in a %%{magic} cell is not rewritten.")


def _modules(program: Program) -> Iterator[tuple[str, Remark]]:
    for alias in program.nodes(ast.alias):
        module = getattr(program.parent[alias], "module", None) or ""
        if (module or alias.name).partition(".")[0] not in (V2, package.OURS):
            for dotted in filter(None, (module, alias.name)):
                yield dotted.rpartition(".")[2], program.remark(alias, "")


def _in_order(remarks: Iterable[Remark]) -> list[Remark]:
    return sorted(set(remarks), key=lambda remark: (remark.cell or 0, remark.line, remark.text))
