"""The list of checks, and the example that docs/checks.md gives for each."""

import re

import boto3
import pytest

from estimators._checks.runner import catalog
from tests.support.jobfiles import codes_of, found
from tests.support.launching import write

#: How many codes each family has. Codes are permanent: these numbers may only grow.
FAMILIES = {
    "AWS": 5, "DBG": 7, "DIS": 6, "GRD": 2, "IMG": 4, "INP": 5, "JOB": 5, "LIM": 5, "LOC": 4,
    "OPT": 10, "RES": 10, "RUN": 7, "SCR": 6, "SRC": 8, "VAL": 6,
}  # fmt: skip


def test_the_codes_are_pinned():
    pinned = [f"{family}{n + 1:03}" for family, count in FAMILIES.items() for n in range(count)]
    assert list(catalog()) == sorted(pinned)


def test_a_check_says_what_why_and_how_to_mend_it():
    for check in catalog().values():
        assert all([check.title, check.example, check.why.endswith("."), check.fix]), check.code


def test_the_job_under_the_examples_has_no_finding(project):
    assert found("") == []


def set_up_account(aws):
    s3 = boto3.client("s3", "eu-west-1")
    ireland = {"LocationConstraint": "eu-west-1"}
    s3.create_bucket(Bucket="my-bucket-in-ireland", CreateBucketConfiguration=ireland)
    s3.put_object(Bucket="my-bucket-in-ireland", Key="train/a", Body=b"1")
    aws.session().sagemaker_client.create_training_job(
        TrainingJobName="yesterdays-job",
        RoleArn=aws.role,
        AlgorithmSpecification={"TrainingInputMode": "File"},
        OutputDataConfig={"S3OutputPath": "s3://data-bucket"},
    )


@pytest.mark.parametrize("check", catalog().values(), ids=catalog())
def test_an_example_brings_its_code_about(check, project, monkeypatch, request):
    needs = check.example.partition("\n")[0] if check.example.startswith("#") else ""
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    for name, value in re.findall(r"(\w+)=(\S+)", needs):
        monkeypatch.setenv(name, value)
    if "no AWS region" in needs:
        monkeypatch.delenv("AWS_DEFAULT_REGION")
    if online := "--online" in needs:
        aws = request.getfixturevalue("aws")
        set_up_account(aws)
        for operation in re.findall(r"no right to \w+:(\w+)", needs):
            aws.fail_next(operation, "AccessDenied", times=None)
    write(project, check.files)

    findings = found(check.example, online=online)

    assert (check.code, check.severity) in [(f["code"], f["severity"]) for f in findings]
    assert {f["code"] for f in findings if f["severity"] == "error"} <= {check.code}
    waived = codes_of(f"{check.example}\nignore_checks: [{check.code}]", online=online)
    if "ignore_checks" not in check.example:
        assert (check.code in waived) != check.waivable
