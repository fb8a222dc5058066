"""A program written against a release keeps working.

The files in `released` are the output of scripts/public_surface.py on each release. Never edit one.
"""

from pathlib import Path

import pytest

from scripts.public_surface import surface

RELEASES = sorted(Path(__file__).with_name("released").glob("*.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_all_that_a_release_had_is_still_there(release, sagemaker_mock, project, monkeypatch):
    monkeypatch.setenv("ESTIMATORS_HOME", str(project))
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    promised = set(release.read_text(encoding="utf-8").splitlines())

    assert sorted(promised - surface(sagemaker_mock)) == []


def test_the_first_release_is_pinned():
    assert "a62102d" in [path.stem for path in RELEASES]
