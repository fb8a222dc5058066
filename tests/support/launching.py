"""Sound estimators to vary, and ways to look at what they send."""

import io
import tarfile

import boto3

from estimators.estimator import Estimator
from estimators.pytorch import PyTorch

ROLE = "arn:aws:iam::123456789012:role/SageMakerRole"
IMAGE = "123456789012.dkr.ecr.us-east-1.amazonaws.com/train:1"
BUCKET = "sagemaker-us-east-1-123456789012"


def generic(aws=None, **options):
    return Estimator(**{"image_uri": IMAGE, **common(aws), **options})


def pytorch(aws=None, cls=PyTorch, **options):
    return cls(**{"entry_point": "train.py", "framework_version": "2.6", **common(aws), **options})


def common(aws=None):
    session = {"sagemaker_session": aws.session()} if aws else {}
    return {"role": ROLE, "instance_type": "ml.g5.xlarge", **session}


def operations(aws):
    return [call.operation for call in aws.calls]


def codes(estimator, *inputs, **arguments):
    return [finding.code for finding in estimator.plan(*inputs, **arguments).findings]


def only_finding(estimator, *inputs, **arguments):
    (finding,) = estimator.plan(*inputs, **arguments).findings
    return finding


def files_in(archive):
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
        return {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}


def archive_of(files):
    """Return a .tar.gz of texts by name. A `TarInfo` in place of a text goes in as it is."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items() if isinstance(files, dict) else files:
            info = content if isinstance(content, tarfile.TarInfo) else tarfile.TarInfo()
            data = b"" if info is content else content.encode()
            info.name, info.size = name, len(data)
            tar.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def uploaded(estimator, s3=None):
    """Return the files in the archive of an estimator's latest job."""
    bucket, key = estimator.uploaded_code.s3_prefix.removeprefix("s3://").split("/", 1)
    s3 = s3 or getattr(estimator.sagemaker_session, "s3_client", None) or boto3.client("s3")
    return files_in(s3.get_object(Bucket=bucket, Key=key)["Body"].read())


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
