"""What only AWS can tell of a job. `_backends.aws.online` asks it."""

from estimators._core.findings import Check

BAD_ROLE = Check(
    "AWS001", "error", "The role does not exist, or does not trust SageMaker",
    "The service could not assume it.",
    "Use a role whose trust policy allows sagemaker.amazonaws.com.",
    "# with --online\nrole: arn:aws:iam::123456789012:role/NoSuchRole",
)  # fmt: skip
NO_DATA = Check(
    "AWS002", "error", "Nothing is at an S3 URI",
    "The service refuses a job whose input is empty.",
    "Correct the URI, or upload the data.",
    "# with --online\ninputs: s3://my-bucket/nothing-here",
)  # fmt: skip
OTHER_REGION = Check(
    "AWS003", "error", "An input is in another region",
    "The service reads input only from the job's own region.",
    "Copy the data, or train in its region.",
    "# with --online\ninputs: s3://my-bucket-in-ireland/train",
)  # fmt: skip
NAME_TAKEN = Check(
    "AWS004", "error", "The job name is taken",
    "A name is unique in an account and region, even after its job has ended.",
    "Use another name, or leave it out to get one with a timestamp.",
    "# with --online\njob_name: yesterdays-job",
)  # fmt: skip
NOT_CHECKED = Check(
    "AWS005", "note", "Could not check",
    "You lack the right to look. The job's role may well have it.",
    "Nothing needs to change.",
    "# with --online, and no right to iam:GetRole",
)  # fmt: skip
