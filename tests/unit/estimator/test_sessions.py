import json

import boto3
import pytest

from estimators import Session
from estimators.exceptions import AWSError, OptionError
from estimators.testing import FakeSageMaker
from tests.support.launching import BUCKET, ROLE, generic, only_finding, pytorch, uploaded

pytestmark = pytest.mark.usefixtures("project")

COMPANY = {
    "RoleArn": ROLE,
    "VpcConfig": {"Subnets": ["subnet-1"], "SecurityGroupIds": ["sg-1"]},
    "OutputDataConfig": {"KmsKeyId": "output-key"},
    "ResourceConfig": {"VolumeKmsKeyId": "volume-key"},
    "EnableInterContainerTrafficEncryption": True,
    "Tags": [{"Key": "team", "Value": "all"}, {"Key": "cost", "Value": "7"}],
}


@pytest.fixture
def company(tmp_path, monkeypatch):
    path = tmp_path / "config.yaml"
    path.write_text(json.dumps({"SchemaVersion": "1.0", "SageMaker": {"TrainingJob": COMPANY}}))
    monkeypatch.setenv("SAGEMAKER_USER_CONFIG_OVERRIDE", str(path))


def test_the_defaults_file_reaches_the_job_and_its_code(aws, company):
    pytorch(aws, role=None, instance_type="ml.m5.large").fit(wait=False)
    (request,) = aws.requests
    for member in ("RoleArn", "VpcConfig", "Tags", "EnableInterContainerTrafficEncryption"):
        assert request[member] == COMPANY[member]
    assert request["OutputDataConfig"]["KmsKeyId"] == "output-key"
    assert request["ResourceConfig"]["VolumeKmsKeyId"] == "volume-key"
    (put,) = (call.params for call in aws.calls if call.operation == "PutObject")
    assert (put["SSEKMSKeyId"], put["ExpectedBucketOwner"]) == ("output-key", "123456789012")


def test_options_win_over_the_defaults_file(company):
    estimator = generic(tags={"team": "mine"}, output_kms_key="mine")
    request = estimator.plan().request
    assert request["Tags"] == [{"Key": "team", "Value": "mine"}, {"Key": "cost", "Value": "7"}]
    assert request["OutputDataConfig"]["KmsKeyId"] == "mine"


def test_a_type_with_its_own_disk_gets_no_default_volume_key(company):
    assert "VolumeKmsKeyId" not in generic().plan().request["ResourceConfig"]


def test_a_missing_role_says_where_to_put_one():
    assert "role=" in only_finding(generic(role=None)).fix


def test_a_role_by_name_is_looked_up_with_its_path(aws):
    role = boto3.client("iam").create_role(
        RoleName="Trainer", Path="/service-role/", AssumeRolePolicyDocument="{}"
    )
    generic(aws, role="Trainer").fit(wait=False)
    assert aws.requests[0]["RoleArn"] == role["Role"]["Arn"]
    assert aws.requests[0]["OutputDataConfig"]["S3OutputPath"] == f"s3://{BUCKET}/"


def test_an_unknown_role_stops_the_launch_before_the_upload(aws):
    with pytest.raises(AWSError, match="Nobody"):
        pytorch(aws, role="Nobody").fit()
    assert [call.operation for call in aws.calls] == ["GetRole"]


def test_without_a_region_a_plan_works_and_a_launch_says_what_to_set(monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    estimator = generic(sagemaker_session=Session(boto3.Session()))
    assert only_finding(estimator).severity == "note"
    with pytest.raises(OptionError, match="AWS_DEFAULT_REGION"):
        estimator.fit()


@pytest.mark.parametrize(
    ("region", "partition", "domain"),
    [
        ("cn-north-1", "aws-cn", "amazonaws.com.cn"),
        ("us-gov-west-1", "aws-us-gov", "amazonaws.com"),
        ("us-isob-east-1", "aws-iso-b", "sc2s.sgov.gov"),
    ],
)
def test_other_partitions_have_their_own_names(region, partition, domain):
    with FakeSageMaker(region) as aws:
        estimator = pytorch(aws, role="SageMakerRole", framework_version="1.13.1")
        assert estimator.plan().request["RoleArn"].startswith(f"arn:{partition}:iam:")
        estimator.fit(wait=False)
        assert list(uploaded(estimator)) == ["train.py"]
    (request,) = aws.requests
    assert request["RoleArn"].startswith(f"arn:{partition}:iam:")
    assert f".dkr.ecr.{region}.{domain}/" in request["AlgorithmSpecification"]["TrainingImage"]


def test_v2s_session_and_input_are_accepted(aws):
    import sagemaker

    session = sagemaker.Session(default_bucket="data-bucket", default_bucket_prefix="team")
    channel = sagemaker.inputs.TrainingInput("s3://data-bucket/train", content_type="text/csv")
    estimator = pytorch(sagemaker_session=session)
    estimator.fit({"train": channel}, wait=False, job_name="j")
    assert estimator.sagemaker_session is session
    assert estimator.uploaded_code.s3_prefix == "s3://data-bucket/team/j/source/sourcedir.tar.gz"
    assert aws.requests[0]["InputDataConfig"] == [{**channel.config, "ChannelName": "train"}]
    assert type(estimator).attach("j", session).entry_point == "train.py"


def test_a_studio_projects_tags_are_added(project):
    config = {"sagemakerProjectId": "p-1", "sagemakerProjectName": "vision"}
    (project / ".sagemaker-code-config").write_text(json.dumps(config))
    assert {"Key": "sagemaker:project-id", "Value": "p-1"} in generic().plan().request["Tags"]
