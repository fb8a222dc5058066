import random

import pytest

from estimators.exceptions import AWSError
from tests.support.launching import operations, pytorch, uploaded


@pytest.fixture
def large(aws, project, monkeypatch):
    monkeypatch.setattr("estimators._backends.aws.stream._PART_SIZE", 1 << 19)
    monkeypatch.setattr("moto.s3.models.S3_UPLOAD_PART_MIN_SIZE", 1 << 19)
    (project / "src" / "weights").write_bytes(random.Random(0).randbytes(6 << 20))
    return pytorch(aws, source_dir="src", output_path="s3://data-bucket/out")


def left_behind(estimator):
    s3 = estimator.sagemaker_session.s3_client
    unfinished = s3.list_multipart_uploads(Bucket="data-bucket").get("Uploads", [])
    return unfinished + s3.list_objects_v2(Bucket="data-bucket").get("Contents", [])


def test_a_large_archive_goes_up_in_parts(aws, project, large):
    large.fit(wait=False)
    assert operations(aws).count("UploadPart") > 4
    assert uploaded(large)["weights"] == (project / "src" / "weights").read_bytes()


@pytest.mark.parametrize(
    ("operation", "error", "raised"),
    [
        ("UploadPart", "AccessDenied", AWSError),
        ("UploadPart", KeyboardInterrupt(), KeyboardInterrupt),
        ("CompleteMultipartUpload", "InternalError", AWSError),
    ],
)
def test_a_broken_upload_is_aborted_and_launches_nothing(aws, large, operation, error, raised):
    aws.fail_next(operation, error)
    with pytest.raises(raised):
        large.fit(wait=False)
    assert (left_behind(large), aws.requests) == ([], [])


def test_a_taken_name_keeps_its_large_archive(project, large):
    large.fit(wait=False, job_name="job")
    (project / "src" / "train.py").write_text("new")
    with pytest.raises(AWSError, match="exists already"):
        large.fit(wait=False, job_name="job")
    assert uploaded(large)["train.py"] != b"new"
    assert len(left_behind(large)) == 1


def test_code_goes_to_code_location(aws, project):
    estimator = pytorch(aws, code_location="s3://data-bucket/code/")
    estimator.fit(wait=False, job_name="j")
    assert estimator.uploaded_code.s3_prefix == "s3://data-bucket/code/j/source/sourcedir.tar.gz"
    assert list(uploaded(estimator)) == ["train.py"]


def test_an_archive_in_s3_is_used_as_it_is(aws):
    pytorch(aws, source_dir="s3://b/code.tar.gz").fit(wait=False)
    sent = aws.requests[0]["HyperParameters"]
    assert sent["sagemaker_submit_directory"] == '"s3://b/code.tar.gz"'
    assert "PutObject" not in operations(aws)


def test_a_missing_bucket_is_named(aws, project):
    with pytest.raises(AWSError, match="upload the code to s3://no-such-bucket/"):
        pytorch(aws, output_path="s3://no-such-bucket/out").fit()
