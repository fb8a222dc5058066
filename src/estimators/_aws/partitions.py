"""Which partition a region belongs to."""

# botocore knows this too, but loading it costs more than everything else in a plan.
# A test holds this table to botocore's.
_BY_PREFIX = {
    "cn-": "aws-cn",
    "eu-isoe-": "aws-iso-e",
    "eusc-": "aws-eusc",
    "us-gov-": "aws-us-gov",
    "us-iso-": "aws-iso",
    "us-isob-": "aws-iso-b",
    "us-isof-": "aws-iso-f",
}


def partition_of(region: str) -> str:
    """Return the partition as ARNs spell it. An unknown region counts as `aws`, as in botocore."""
    return next((name for start, name in _BY_PREFIX.items() if region.startswith(start)), "aws")
