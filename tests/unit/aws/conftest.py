import pytest

from estimators.testing import sagemaker_mock  # noqa: F401


@pytest.fixture
def operations(sagemaker_mock):  # noqa: F811
    return lambda: [call.operation for call in sagemaker_mock.calls]
