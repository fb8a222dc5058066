import pytest

from estimators.testing import FakeSageMaker
from tests.support.cases import Launcher


@pytest.fixture(scope="module")
def launcher():
    with FakeSageMaker() as fake:
        yield Launcher(fake)
