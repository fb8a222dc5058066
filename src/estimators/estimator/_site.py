"""Where a job will run, as far as that is known without a call."""

from __future__ import annotations

import re
from typing import NamedTuple

from estimators._plan.context import UNKNOWN_ACCOUNT, UNKNOWN_ROLE
from estimators._util.home import jobs_folder
from estimators._util.partitions import partition_of
from estimators._util.s3_urls import s3_path_join
from estimators.session import Session

ASSUMED_REGION = "us-east-1"


class Site(NamedTuple):
    region: str
    role_arn: str
    #: The URI that results go under if no place is named.
    default_output: str


def site_of(session: Session, role: object) -> Site:
    if session.local_mode:
        region = session._clients.region_if_cheap or ASSUMED_REGION
        return Site(region, str(role or UNKNOWN_ROLE), f"file://{jobs_folder()}/")
    region = session._clients.region or ASSUMED_REGION
    role_arn = session._account.known_role_arn(role) if isinstance(role, str) else None
    # A role can be passed only within its own account, so its ARN tells the caller's.
    in_role = re.match(r"arn:[^:]+:iam::(\d{12}):", role_arn or "")
    account = session._account.known_id or (in_role[1] if in_role else UNKNOWN_ACCOUNT)
    if not role_arn:
        by_name = f"arn:{partition_of(region)}:iam::{account}:role/{role}"
        role_arn = by_name if role else UNKNOWN_ROLE
    bucket = session._bucket.name_for(account, region)
    output = s3_path_join("s3://", bucket, session.default_bucket_prefix, with_end_slash=True)
    return Site(region, role_arn, output)
