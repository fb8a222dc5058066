import boto3
import pytest

from estimators import Session
from estimators._backends.aws.defaults_schema import check_defaults
from estimators.exceptions import AWSError, OptionError

ADMIN, USER = "SAGEMAKER_ADMIN_CONFIG_OVERRIDE", "SAGEMAKER_USER_CONFIG_OVERRIDE"
JOB = "SageMaker.TrainingJob"


def job(text):
    return f"SchemaVersion: '1.0'\nSageMaker: {{TrainingJob: {{{text}}}}}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(variable, text):
        (tmp_path / variable).write_text(text)
        monkeypatch.setenv(variable, str(tmp_path / variable))

    return write


def test_the_user_wins_maps_merge_and_lists_are_replaced(write):
    write(ADMIN, job("RoleArn: a, Environment: {A: a, B: a}, VpcConfig: {Subnets: [a, b]}"))
    write(USER, job("RoleArn: null, Environment: {B: u}, VpcConfig: {Subnets: [u]}"))
    assert Session()._defaults.get(JOB) == {
        "RoleArn": "a",
        "Environment": {"A": "a", "B": "u"},
        "VpcConfig": {"Subnets": ["u"]},
    }


def test_the_usual_folders_are_read(tmp_path, monkeypatch):
    monkeypatch.delenv(ADMIN)
    for who, text in (("site", "RoleArn: site"), ("user", "EnableNetworkIsolation: true")):
        (tmp_path / who).mkdir()
        (tmp_path / who / "config.yaml").write_text(job(text))
        monkeypatch.setattr(f"platformdirs.{who}_config_dir", lambda _, w=who: str(tmp_path / w))
    assert Session()._defaults.get(JOB) == {"RoleArn": "site", "EnableNetworkIsolation": True}


def test_get_returns_copies(write):
    write(USER, job("Environment: {A: a}"))
    defaults = Session()._defaults
    defaults.get(f"{JOB}.Environment").clear()
    assert defaults.get(f"{JOB}.Environment") == {"A": "a"}
    assert defaults.get(f"{JOB}.VpcConfig.Subnets") is None


def test_arguments_win_over_the_file(write):
    settings = "{Session: {DefaultS3Bucket: b, DefaultS3ObjectKeyPrefix: p}}"
    write(USER, f"SageMaker: {{PythonSDK: {{Modules: {settings}}}}}")
    plain, given = Session(), Session(default_bucket="mine", default_bucket_prefix="")
    assert (plain._bucket.name(), plain.default_bucket_prefix) == ("b", "p")
    assert (given._bucket.configured, given.default_bucket_prefix) == ("mine", None)


@pytest.mark.parametrize("url", ["s3://conf/team", "s3://conf/team/", "s3://conf/team/config.yaml"])
def test_an_override_can_be_in_s3(sagemaker_mock, monkeypatch, url):
    boto3.client("s3").create_bucket(Bucket="conf")
    boto3.client("s3").put_object(Bucket="conf", Key="team/config.yaml", Body=job("RoleArn: r"))
    monkeypatch.setenv(USER, url)
    assert Session()._defaults.get(f"{JOB}.RoleArn") == "r"
    sagemaker_mock.fail_next("GetObject", "AccessDenied", times=None)
    with pytest.raises(AWSError, match=USER):
        Session()._defaults.get(JOB)


@pytest.mark.parametrize("location", ["no-such-file.yaml", "s3://nowhere/x"])
def test_a_missing_override_is_an_error(sagemaker_mock, monkeypatch, location):
    monkeypatch.setenv(USER, location)
    with pytest.raises(OptionError, match=f"{USER}: There is no defaults file"):
        Session()._defaults.get(JOB)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b\nc: [", "not valid YAML at line 2"),
        ("- a", "top level"),
        ("SchemaVersion: '2.0'", "SchemaVersion"),
        (job("EnableNetworkIsolation: 'false'"), "EnableNetworkIsolation.*without quotes"),
        (job("Environment: {A: 1}"), "Environment.*quote numbers"),
        (job("Tags: {a: b}"), "Tags"),
        (job("VpcConfig: {Subnets: a}"), "Subnets.*list"),
        (job("VPCConfig: {}"), "Write VpcConfig"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(write, text, message):
    write(USER, text)
    with pytest.raises(OptionError, match=f"{USER}: .*{message}"):
        Session()._defaults.get(JOB)


def test_no_key_of_v2_is_taken_for_a_misspelling():
    from sagemaker.config.config_schema import SAGEMAKER_PYTHON_SDK_CONFIG_SCHEMA

    def every_key(schema):
        return {
            key: every_key(inner) for key, inner in schema.get("properties", {}).items()
        } or None

    assert check_defaults(every_key(SAGEMAKER_PYTHON_SDK_CONFIG_SCHEMA), "v2") is None
