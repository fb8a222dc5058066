import json
from typing import NamedTuple

import pytest
from typer.testing import CliRunner

from estimators import Session
from estimators._cli.app import app


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(project, monkeypatch):
    """Run the command in this process. An exception that would be a traceback fails the test."""
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")  # so that --region is undone
    monkeypatch.setenv("ESTIMATORS_HOME", str(project.parent / "home"))
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    monkeypatch.setitem(Session.__init__.__kwdefaults__, "poll_seconds", 0.001)

    def run(*arguments):
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        assert "\x1b" not in result.output
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run
