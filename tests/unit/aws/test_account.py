import json
from unittest.mock import Mock

import boto3
import pytest

from estimators import Session, get_execution_role
from estimators._backends.aws import account
from estimators.exceptions import AWSError, EstimatorsWarning, OptionError

ROLE = "arn:aws:iam::123456789012:role/"


@pytest.fixture(autouse=True)
def metadata(tmp_path, monkeypatch):
    monkeypatch.setattr(account, "_NOTEBOOK_METADATA", tmp_path / "metadata.json")
    return tmp_path / "metadata.json"


def signed_in_as(name, path="/"):
    role = boto3.client("iam").create_role(RoleName=name, Path=path, AssumeRolePolicyDocument="{}")
    keys = boto3.client("sts").assume_role(RoleArn=role["Role"]["Arn"], RoleSessionName="me")
    parts = (keys["Credentials"][k] for k in ("AccessKeyId", "SecretAccessKey", "SessionToken"))
    return Session(boto3.Session(*parts))


def test_answers_are_asked_for_once(sagemaker_mock, operations):
    session = sagemaker_mock.session()
    assert (session._account.known_id, session._account.known_roles) == (None, {})
    for _ in range(2):
        assert session.account_id() == session._account.known_id == "123456789012"
        assert session.expand_role("SageMakerRole") == sagemaker_mock.role
        assert session.expand_role(ROLE + "x") == ROLE + "x"
    assert operations() == ["GetCallerIdentity", "GetRole"]


def test_a_role_that_cannot_be_looked_up_says_to_pass_the_arn(sagemaker_mock):
    with pytest.raises(AWSError, match=r"no role named 'x'.*ARN"):
        sagemaker_mock.session().expand_role("x")
    sagemaker_mock.fail_next("GetRole", "AccessDenied")
    with pytest.raises(AWSError, match=r"iam:GetRole.*ARN"):
        sagemaker_mock.session().expand_role("x")


def test_an_assumed_role_gets_its_path_back(sagemaker_mock):
    assert get_execution_role(signed_in_as("train", "/team/")) == ROLE + "team/train"


@pytest.mark.parametrize(
    ("name", "path"), [("train", ""), ("AmazonSageMaker-ExecutionRole-1", "service-role/")]
)
def test_without_iam_the_path_is_guessed(sagemaker_mock, name, path):
    session = signed_in_as(name)
    sagemaker_mock.fail_next("GetRole", "AccessDenied")
    with pytest.warns(EstimatorsWarning, match="is a guess.*full ARN"):
        assert get_execution_role(session) == ROLE + path + name


def test_a_single_sign_on_role_comes_last_and_with_a_warning(sagemaker_mock):
    name, path = "AWSReservedSSO_Admin_4f1c", "aws-reserved/sso.amazonaws.com/eu-west-1/"
    session = signed_in_as(name, f"/{path}")
    with pytest.warns(EstimatorsWarning, match="single-sign-on.*Pass role="):
        assert get_execution_role(session) == ROLE + path + name
    boto3.client("iam").create_role(
        RoleName="AmazonSageMaker-DefaultRole", AssumeRolePolicyDocument="{}"
    )
    assert get_execution_role(session, use_default=True) == ROLE + "AmazonSageMaker-DefaultRole"
    session.sagemaker_config = {"SageMaker": {"TrainingJob": {"RoleArn": ROLE + "team"}}}
    assert get_execution_role(session, use_default=True) == ROLE + "team"


@pytest.mark.parametrize("use_default", [False, True])
def test_a_user_is_told_to_pass_a_role(sagemaker_mock, operations, use_default):
    with pytest.raises(OptionError, match="Pass role="):
        get_execution_role(use_default=use_default)
    assert "CreateRole" not in operations()


def test_a_user_gets_the_role_of_the_defaults_file(sagemaker_mock):
    config = {"SageMaker": {"TrainingJob": {"RoleArn": ROLE + "team"}}}
    assert get_execution_role(Session(sagemaker_config=config)) == ROLE + "team"


@pytest.mark.parametrize(
    ("host", "role"),
    [
        ({"ExecutionRoleArn": ROLE + "file"}, "file"),
        ({"ResourceName": "n"}, "instance"),
        ({"DomainId": "d", "UserProfileName": "u"}, "domain"),
        ({"DomainId": "d", "SpaceName": "s"}, "space"),
    ],
)
def test_a_notebook_knows_its_role(metadata, host, role):
    metadata.write_text(json.dumps(host))
    client = Mock()
    client.describe_notebook_instance.return_value = {"RoleArn": ROLE + "instance"}
    client.describe_user_profile.return_value = {}
    client.describe_domain.return_value = {
        "DefaultUserSettings": {"ExecutionRole": ROLE + "domain"},
        "DefaultSpaceSettings": {"ExecutionRole": ROLE + "space"},
    }
    assert get_execution_role(Session(sagemaker_client=client)) == ROLE + role


def test_broken_notebook_metadata_falls_back_to_sts(sagemaker_mock, metadata):
    metadata.write_text("{")
    assert get_execution_role(signed_in_as("train")) == ROLE + "train"
