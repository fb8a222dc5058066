"""A SageMaker for tests: `FakeSageMaker`, and the pytest fixture `sagemaker_mock`.

Opt in with `pytest_plugins = ["estimators.testing"]`, or import the fixture.

PYTEST_DONT_REWRITE, or pytest warns when this is imported before it is named as a plugin.
"""

from collections.abc import Iterator
from importlib.util import find_spec

from estimators.testing._fake import FakeSageMaker

__all__ = ["FakeSageMaker"]

if find_spec("pytest"):
    import pytest

    __all__ += ["sagemaker_mock"]

    @pytest.fixture
    def sagemaker_mock() -> Iterator[FakeSageMaker]:
        """A `FakeSageMaker` that is active for one test."""
        with FakeSageMaker() as fake:
            yield fake
