"""Migrate text, without the command around it."""

import json
from textwrap import dedent

from estimators._migrate.migration import migration_of


def notebook(*cells):
    """Return a notebook's bytes, laid out as Jupyter does it."""
    cells = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "source": text.splitlines(keepends=True),
        }
        for text in cells
    ]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return (json.dumps(whole, indent=1, ensure_ascii=False) + "\n").encode()


def of_script(text):
    return migration_of(dedent(text).lstrip("\n").encode(), notebook=False)


def of_cells(*cells):
    return migration_of(notebook(*cells), notebook=True)


def rewritten(content, is_notebook=False):
    """Return what some bytes become, having checked that a second run changes nothing."""
    first = migration_of(content, notebook=is_notebook)
    assert first.reasons == []
    result = content if first.content is None else first.content
    second = migration_of(result, notebook=is_notebook)
    assert (second.content, second.reasons) == (None, [])
    return result
