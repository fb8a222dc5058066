"""S3 and image URIs, in every option of every kind of job."""

import pytest

from estimators._util.image_names import split_image
from estimators._util.s3_urls import parse_s3_url, s3_fault
from estimators.debugger import DebuggerHookConfig, ProfilerConfig, Rule, TensorBoardOutputConfig
from estimators.exceptions import OptionError
from estimators.inputs import BatchDataCaptureConfig
from estimators.model import Model
from estimators.model_monitor import DataCaptureConfig
from estimators.s3 import S3Uploader
from estimators.tensorflow import TensorFlow
from estimators.transformer import Transformer
from estimators.tuner import ContinuousParameter, HyperparameterTuner

ROLE = "arn:aws:iam::123456789012:role/SageMakerRole"
IMAGE = "123456789012.dkr.ecr.us-east-1.amazonaws.com/own:1"
AWS = "763104351884.dkr.ecr.us-east-1.amazonaws.com"
POINT = "arn:aws:s3:us-east-1:123456789012:accesspoint/team"
OUTPOST = "arn:aws:s3-outposts:us-east-1:123456789012:outpost/op-01ac/accesspoint/team"
MACHINE = (1, "ml.m5.large")


def estimator(**options):
    usual = {"role": ROLE, "instance_type": "ml.m5.large", "framework_version": "2.11"}
    return TensorFlow(entry_point="train.py", **usual | options)


def tuner(**options):
    metrics = [{"Name": "score", "Regex": r"score=(\S+)"}]
    ranges = {"lr": ContinuousParameter(0.1, 0.5)}
    return HyperparameterTuner(estimator(**options), "score", ranges, metrics)


def model(data="s3://models/m.tar.gz", **options):
    return Model(**{"image_uri": IMAGE, "model_data": data, "role": ROLE} | options)


def files(uri):
    return {"S3DataSource": {"S3Uri": uri, "S3DataType": "S3Prefix", "CompressionType": "None"}}


def training(option, wrap=str):
    return option, lambda uri: estimator(**{option: wrap(uri)}).plan()


PLACES = [
    *map(training, ("output_path", "checkpoint_s3_uri", "model_uri", "code_location", "model_dir")),
    training("source_dir"),
    training("debugger_hook_config", DebuggerHookConfig),
    training("profiler_config", ProfilerConfig),
    training("tensorboard_output_config", TensorBoardOutputConfig),
    ("inputs", lambda uri: estimator().plan({"train": uri})),
    ("inputs", lambda uri: tuner().plan({"train": uri})),
    ("output_path", lambda uri: tuner(output_path=uri).plan()),
    ("model_data", lambda uri: model(uri).plan(*MACHINE)),
    ("model_data", lambda uri: model(files(uri)).plan(*MACHINE)),
    ("model_data", lambda uri: model(uri, entry_point="train.py", source_dir=".").plan(*MACHINE)),
    (
        "data_capture_config",
        lambda uri: model().plan(*MACHINE, data_capture_config=DataCaptureConfig(True, 20, uri)),
    ),
    ("data", lambda uri: Transformer("m", *MACHINE).plan(uri)),
    ("output_path", lambda uri: Transformer("m", *MACHINE, output_path=uri).plan("s3://data/in")),
    (
        "batch_data_capture_config",
        lambda uri: Transformer("m", *MACHINE).plan(
            "s3://data/in", batch_data_capture_config=BatchDataCaptureConfig(uri)
        ),
    ),
]


@pytest.mark.parametrize(("option", "plan"), PLACES)
@pytest.mark.parametrize(
    ("uri", "code"),
    [
        ("s3://data\\a.tar.gz", "LIM002"),
        ("s3://data/x\\a.tar.gz", "LIM008"),
        (f"s3://{POINT}/a.tar.gz", None),
    ],
)
def test_each_option_is_judged_once_and_under_its_own_name(project, option, plan, uri, code):
    found = [(f.code, f.option) for f in plan(uri).findings if f.code.startswith("LIM")]
    assert found == ([(code, option)] if code else [])


@pytest.mark.parametrize(
    ("uri", "problem", "is_certain"),
    [
        ("s3://data\train", "'\\t' in the bucket", True),
        ("s3://<your-bucket>/x", "placeholder", True),
        ("s3://data-<account>/x", "placeholder", True),
        ("s3://sagemaker-<region>-<account>/x", "placeholder", True),
        ("s3://{bucket}/x", "placeholder", True),
        ("s3://$BUCKET/x", "'$'", True),
        ("s3://my bucket/x", "' '", True),
        ("s3://data\n", "'\\n'", True),
        ("s3://s3://data/x", "twice", True),
        ("s3:///x", "no bucket", True),
        ("S3://data/x", "start with", True),
        ("s3://arn:aws:s3:::data/x", "ARN", True),
        ("s3://" + "a" * 256, "too long", True),
        ("s3://data/{prefix}/x", "placeholder", False),
        ("s3://data/x\train", "control", False),
        ("s3://data/x ", "space", False),
        ("s3://data/s3://data/x", "second", False),
        ("s3://data.s3.us-east-1.amazonaws.com/x", "host", False),
    ],
)
def test_a_fault_is_named(uri, problem, is_certain):
    fault = s3_fault(uri)
    assert problem in fault.problem
    assert fault.is_certain == is_certain


@pytest.mark.parametrize(
    "bucket",
    [
        *("b", "Old_Style.Bucket", "team-hrzrlukc5m36ft7-s3alias", "fast--use1-az4--x-s3"),
        *(POINT, POINT.replace("/", ":"), OUTPOST, "sagemaker-us-east-1-<account>"),
        "arn:aws:s3::123456789012:accesspoint/mfzwi23gnjvgw.mrap",
    ],
)
def test_what_s3_takes_has_no_fault(bucket):
    uri = f"s3://{bucket}/year=2024/a b#1?.csv"
    assert s3_fault(uri) is None
    assert parse_s3_url(uri, "uri") == (bucket, "year=2024/a b#1?.csv")


def test_calls_that_take_a_uri_refuse_it_before_asking_aws():
    with pytest.raises(OptionError, match=r"desired_s3_uri.*backslash"):
        S3Uploader.upload_string_as_file_body("text", "s3://data\\x")
    with pytest.raises(OptionError, match=r"code_location.*placeholder"):
        model(code_location="s3://<bucket>/code")


@pytest.mark.parametrize(
    ("uri", "parts"),
    [
        (IMAGE, ("own", "1", "", "123456789012", "us-east-1")),
        (
            "123456789012.dkr.ecr-fips.us-gov-west-1.amazonaws.com/a/b@sha256:0f",
            ("a/b", "", "sha256:0f", "123456789012", "us-gov-west-1"),
        ),
        ("123456789012.dkr-ecr.eu-west-1.on.aws/a", ("a", "", "", "123456789012", "eu-west-1")),
        ("registry.example.com:5000/team/a:2", ("team/a", "2", "", "", "")),
        ("team/a:2", ("team/a", "2", "", "", "")),
    ],
)
def test_an_image_is_taken_apart(uri, parts):
    assert split_image(uri)[1:] == parts


def codes(plan, family):
    return [(f.code, f.severity, f.option) for f in plan.findings if f.code.startswith(family)]


@pytest.mark.parametrize(
    "plan",
    [
        lambda image: estimator(image_uri=image).plan(),
        lambda image: tuner(image_uri=image).plan(),
        lambda image: model(image_uri=image).plan(*MACHINE),
    ],
)
def test_an_image_must_be_in_the_region_if_one_is_set(project, monkeypatch, plan):
    far = IMAGE.replace("us-east-1", "ap-south-1")
    assert codes(plan(far), "IMG") == [("IMG005", "error", "image_uri")]
    assert codes(plan(IMAGE), "IMG") == codes(plan("example.com/ap-south-1/a:1"), "IMG") == []
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    assert codes(plan(far), "IMG") == []


def test_a_rules_image_in_another_region_is_a_warning(project):
    rule = Rule.custom("mine", IMAGE.replace("us-east-1", "eu-west-1"), "ml.t3.medium", 5)
    assert codes(estimator(rules=[rule]).plan(), "IMG") == [("IMG005", "warning", "rules")]


@pytest.mark.parametrize(
    ("image", "only_trains"),
    [
        (f"{AWS}/tensorflow-training:2.19-cpu-py312", True),
        (f"{AWS}/pytorch:2.13-cpu-amzn2023-sagemaker", True),
        (f"{AWS}/pytorch-inference:2.6-cpu-py312", False),
        ("683313688378.dkr.ecr.us-east-1.amazonaws.com/sagemaker-xgboost:1.7-1", False),
        (IMAGE.replace("own", "pytorch-training"), False),
    ],
)
def test_an_image_that_only_trains_is_not_deployed_in_silence(project, image, only_trains):
    found = codes(model(image_uri=image).plan(*MACHINE), "IMG")
    assert found == [("IMG006", "warning", "image_uri")] * only_trains


@pytest.mark.parametrize(
    ("folder", "is_reserved"),
    [
        *((folder, True) for folder in ("/tmp", "/usr/local/nvidia/b", "/opt/ml/checkpoints/b")),
        *((folder, False) for folder in (None, "/opt/ml/output/tensorboard", "/tmpfiles")),
    ],
)
def test_a_reserved_tensorboard_folder(project, folder, is_reserved):
    board = TensorBoardOutputConfig("s3://data/board", folder)
    assert len(codes(estimator(tensorboard_output_config=board).plan(), "RUN008")) == is_reserved


@pytest.mark.parametrize("retired", ["script_mode", "enable_cloudwatch_metrics"])
@pytest.mark.filterwarnings("ignore:OPT002")
def test_a_retired_option_is_not_taken_for_another(project, retired):
    findings = estimator(**{retired: True}).plan().findings
    assert [f.fix for f in findings if f.option == retired] == ["Remove it."]
