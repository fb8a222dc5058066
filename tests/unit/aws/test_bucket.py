from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ClientError

from estimators.exceptions import AWSError

NAME = "sagemaker-us-east-1-123456789012"
OWNER = {"ExpectedBucketOwner": "123456789012"}


@pytest.mark.parametrize("region", ["us-east-1", "cn-north-1", "us-gov-west-1", "us-iso-east-1"])
def test_a_missing_bucket_is_created_once(sagemaker_mock, operations, region):
    session = sagemaker_mock.session(region)
    with ThreadPoolExecutor(16) as pool:
        names = set(pool.map(lambda _: session.default_bucket(), range(32)))
    assert names == {f"sagemaker-{region}-123456789012"}
    assert operations() == ["GetCallerIdentity", "HeadBucket", "CreateBucket"]


def test_an_existing_bucket_takes_one_call_with_the_owner(sagemaker_mock, operations):
    sagemaker_mock.session().default_bucket()
    sagemaker_mock.calls.clear()
    sagemaker_mock.session().default_bucket()
    assert operations() == ["GetCallerIdentity", "HeadBucket"]
    assert sagemaker_mock.calls[-1].params == {"Bucket": NAME, **OWNER}


def test_with_a_prefix_only_that_is_listed_in_either_spelling(sagemaker_mock, operations):
    sagemaker_mock.fail_next("ListObjectsV2", "AccessDenied")
    assert sagemaker_mock.session(default_bucket_prefix="team").default_bucket() == NAME
    assert operations()[1:] == ["ListObjectsV2", "ListObjectsV2", "CreateBucket"]
    assert [call.params["Prefix"] for call in sagemaker_mock.calls[1:3]] == ["team/", "team"]


def test_somebody_elses_bucket_is_refused(sagemaker_mock):
    sagemaker_mock.fail_next("HeadBucket", "403")
    with pytest.raises(AWSError, match=r"another account.*default_bucket=") as caught:
        sagemaker_mock.session().default_bucket()
    assert isinstance(caught.value, ClientError)


def test_a_named_bucket_needs_neither_sts_nor_the_right_to_list(sagemaker_mock, operations):
    sagemaker_mock.fail_next("HeadBucket", "403")
    assert sagemaker_mock.session(default_bucket="mine").default_bucket() == "mine"
    assert operations() == ["HeadBucket"]


@pytest.mark.parametrize("code", ["OperationAborted", "BucketAlreadyOwnedByYou"])
def test_losing_the_race_to_create_is_fine(sagemaker_mock, code):
    sagemaker_mock.fail_next("CreateBucket", code, after=True)
    assert sagemaker_mock.session().default_bucket() == NAME


def test_a_failed_creation_is_not_remembered(sagemaker_mock, operations):
    session = sagemaker_mock.session()
    sagemaker_mock.fail_next("CreateBucket", "AccessDenied")
    with pytest.raises(AWSError, match="create the default bucket"):
        session.default_bucket()
    session.default_bucket()
    assert operations().count("CreateBucket") == 2


def test_only_our_own_name_gets_the_owner_check(sagemaker_mock):
    owner_args = sagemaker_mock.session()._bucket.owner_args
    assert owner_args(NAME) == OWNER
    assert owner_args("sagemaker-us-east-1-999999999999") == owner_args("other") == {}
