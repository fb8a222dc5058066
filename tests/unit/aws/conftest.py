import pytest


@pytest.fixture
def operations(sagemaker_mock):
    return lambda: [call.operation for call in sagemaker_mock.calls]
