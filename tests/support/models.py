"""Sound models to vary, and ways to look at what they leave behind."""

import boto3

from estimators.pytorch import PyTorchModel
from tests.support.launching import ROLE, archive_of, files_in

MODEL = "s3://data-bucket/trained/model.tar.gz"
TYPE = "ml.m5.large"


def put(uri, content):
    bucket, key = uri.removeprefix("s3://").split("/", 1)
    body = content if isinstance(content, bytes) else archive_of(content)
    boto3.client("s3").put_object(Bucket=bucket, Key=key, Body=body)


def get(uri):
    bucket, key = uri.removeprefix("s3://").split("/", 1)
    return boto3.client("s3").get_object(Bucket=bucket, Key=key)["Body"].read()


def model_of(aws, cls=PyTorchModel, **options):
    sound = {"model_data": MODEL, "role": ROLE, "entry_point": "train.py"}
    sound |= {"framework_version": "2.6"} if cls is PyTorchModel else {}
    return cls(**{**sound, "sagemaker_session": aws.session(), **options})


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def served_files(aws):
    return files_in(get(sent(aws, "CreateModel")[-1]["PrimaryContainer"]["ModelDataUrl"]))


def changes(aws):
    """Return the calls that did more than look."""
    verbs = ("Create", "Put", "Upload", "Copy", "Update", "Delete")
    return [call.operation for call in aws.calls if call.operation.startswith(verbs)]


def in_account():
    """Return all that exists, but for the trained model."""
    sagemaker, s3 = boto3.client("sagemaker"), boto3.client("s3")
    found = {
        f"s3://{bucket['Name']}/{item['Key']}"
        for bucket in s3.list_buckets()["Buckets"]
        for item in s3.list_objects_v2(Bucket=bucket["Name"]).get("Contents", ())
    }
    for kind, listed in (
        ("Model", sagemaker.list_models()),
        ("EndpointConfig", sagemaker.list_endpoint_configs()),
        ("Endpoint", sagemaker.list_endpoints()),
    ):
        found |= {f"{kind} {item[f'{kind}Name']}" for item in listed[f"{kind}s"]}
    return found - {MODEL}
