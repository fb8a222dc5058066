import pytest

from tests.support.models import MODEL, put


@pytest.fixture
def aws(aws, project):
    """The fake, with a trained model in S3 and scripts in the working folder."""
    put(MODEL, {"weights.bin": "w"})
    aws.calls.clear()
    return aws
