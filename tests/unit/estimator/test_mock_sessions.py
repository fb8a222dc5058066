from unittest.mock import MagicMock, Mock, create_autospec

import pytest

from estimators import Session
from estimators.exceptions import CheckError
from estimators.pytorch import PyTorch
from tests.support.launching import pytorch

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(
    params=[Mock, MagicMock, lambda: create_autospec(Session, instance=True)],
    ids=["Mock", "MagicMock", "autospec"],
)
def session(request):
    return request.param()


def test_the_debugger_decision_can_be_read(session):
    estimator = pytorch(sagemaker_session=session, instance_count=2, checkpoint_s3_uri="s3://abc/c")
    estimator._prepare_for_training()
    assert estimator.debugger_hook_config is False
    assert estimator.sagemaker_session is session


def test_fit_gives_the_mock_the_request_and_returns(aws, session):
    session.sagemaker_client.describe_training_job = Mock(
        return_value={"ModelArtifacts": {"S3ModelArtifacts": "s3://abc/model.tar.gz"}}
    )
    session.sagemaker_client.create_training_job = create = Mock()
    estimator = pytorch(sagemaker_session=session, role="Dummy")
    planned = estimator.plan("s3://abc/train", job_name="j").request
    estimator.fit("s3://abc/train", job_name="j")
    create.assert_called_once_with(**planned)
    assert (estimator.model_data, aws.calls) == ("s3://abc/model.tar.gz", [])


def test_a_mistake_is_still_found(session):
    with pytest.raises(CheckError, match="xlrage"):
        pytorch(sagemaker_session=session, instance_type="ml.g5.xlrage").fit()


def test_attach_reads_the_mocks_description(aws):
    launched = pytorch(aws, hyperparameters={"epochs": 3})
    launched.fit(wait=False, job_name="j")
    session = Mock(boto_region_name="us-east-1")
    description = launched.latest_training_job.describe()
    session.sagemaker_client.describe_training_job.return_value = description
    assert PyTorch.attach("j", session).hyperparameters() == {"epochs": "3"}


def test_a_mock_around_real_clients_uploads_the_code(aws):
    real = aws.session()
    clients = {name: getattr(real, name) for name in ("sagemaker_client", "s3_client")}
    session = Mock(boto_session=real.boto_session, boto_region_name="us-east-1", **clients)
    pytorch(sagemaker_session=session, output_path="s3://data-bucket/out").fit(wait=False)
    assert [call.operation for call in aws.calls] == ["PutObject", "CreateTrainingJob"]
