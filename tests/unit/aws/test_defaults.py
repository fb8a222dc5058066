import functools
import warnings

import boto3
import pytest
import yaml

from estimators import Session
from estimators._backends.aws.defaults_schema import _SCHEMA, _places, check_defaults
from estimators.exceptions import AWSError, EstimatorsWarning, OptionError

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
        (job("enable_network_isolation: true"), "Write EnableNetworkIsolation"),
        (job("subnets: [a]"), "wrong level.*TrainingJob.VpcConfig.Subnets"),
        (job("VpcConfig: {Subnets: [a], RoleArn: r}"), "VpcConfig.RoleArn is at the wrong level"),
        ("SageMaker: {Model: {RoleArn: r}}", "Model.RoleArn is at the wrong level"),
        ("SageMaker: {Pipeline: {TrainingJob: {RoleArn: r}}}", "as SageMaker.TrainingJob"),
        (job("RoleArn: a") + "SageMaker: {}", "line 3. 'SageMaker' is also on line 2"),
        (job("RoleArn: a") + "---\n" + job("RoleArn: b"), "second document"),
        pytest.param("a: " + "[" * 3000 + "]" * 3000, "more than 32 levels", id="deep"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(write, text, message):
    write(USER, text)
    with pytest.raises(OptionError, match=f"{USER}: .*{message}"):
        Session()._defaults.get(JOB)


def test_every_key_of_v2_loads_without_a_word():
    from sagemaker.config.config_schema import SAGEMAKER_PYTHON_SDK_CONFIG_SCHEMA as v2

    def every_key(schema):
        if "$ref" in schema:
            schema = v2["definitions"][schema["$ref"].rpartition("/")[2]]
        inner = schema.get("properties", {})
        return {key: every_key(value) for key, value in inner.items()} or None

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert check_defaults(every_key(v2), "v2") is None


def test_any_section_or_key_that_we_use_is_refused_one_level_up():
    paths = [path for path in _places(_SCHEMA) if len(path) > 1]
    moved = [(*path[:-2], path[-1]) for path in paths]
    for path in set(moved) - set(paths):
        values = functools.reduce(lambda inner, key: {key: inner}, reversed(path), "x")
        with pytest.raises(OptionError, match=f"file: {'.'.join(path)} is at the wrong level"):
            check_defaults(values, "file")


def test_a_key_that_nobody_knows_is_named(write):
    write(USER, "SageMaker: {Training: {RoleArn: a}, TrainingJob: {RoleArn: b}}")
    with pytest.warns(EstimatorsWarning, match=f"{USER}: SageMaker.Training is not a setting"):
        assert Session()._defaults.get(f"{JOB}.RoleArn") == "b"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_as_v2_reads_them(tmp_path, monkeypatch, encoding):
    text = (
        "SchemaVersion: 1.0\r\nSageMaker:\r\n  Model: &safe {EnableNetworkIsolation: yes}\r\n"
        "  TrainingJob: {<<: *safe, Environment: {A: '1', B: '${B}', C: 1e3}}\r\n"
    )
    (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
    monkeypatch.setenv(USER, str(tmp_path))
    for section, values in yaml.safe_load(text)["SageMaker"].items():
        assert Session().sagemaker_config["SageMaker"][section] == values
