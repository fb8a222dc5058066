"""`estimators schema`."""

from estimators._cli.arguments import FormatOption
from estimators._cli.output import Format, print_json


def schema(format: FormatOption = Format.json) -> None:
    """Print the JSON Schema of job files, for editors."""
    from estimators._jobfile.schema import json_schema

    print_json(json_schema())
