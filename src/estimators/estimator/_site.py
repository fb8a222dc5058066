"""Where a job will run, as far as that is known without a call."""

from __future__ import annotations

import re
import warnings
from typing import NamedTuple

from estimators._aws.partitions import partition_of
from estimators._aws.urls import s3_path_join
from estimators._spec.home import jobs_folder
from estimators._spec.instances import LOCAL_TYPES
from estimators._spec.job import UNKNOWN_ACCOUNT, UNKNOWN_ROLE
from estimators.exceptions import EstimatorsWarning
from estimators.local import LocalSession
from estimators.session import Session, _adopt
from estimators.utils import base_from_name

ASSUMED_REGION = "us-east-1"


class Site(NamedTuple):
    region: str
    role_arn: str
    #: The URI that results go under if no place is named.
    default_output: str


def session_for(given: object, instance_type: object) -> Session:
    """Return the session that a job goes through. A local type is local with any session."""
    classes = {cls.__name__ for cls in type(given).__mro__}
    is_v2s = "LocalSession" in classes and not isinstance(given, Session)
    if is_v2s and "LocalPipelineSession" not in classes:
        endpoint = getattr(given, "s3_endpoint_url", None)
        return LocalSession(getattr(given, "boto_session", None), s3_endpoint_url=endpoint)
    session = _adopt(given)
    is_stray = instance_type in LOCAL_TYPES and not session.local_mode
    return LocalSession._beside(session) if is_stray else session


def session_holding(job_name: str) -> Session:
    """Return a local session if this machine has a job of that name, and else one for AWS."""
    is_local = re.fullmatch(r"[A-Za-z0-9-]{1,63}", job_name) and (jobs_folder() / job_name).is_dir()
    if not is_local:
        return Session()
    if base_from_name(job_name) == job_name:  # a chosen name may be in use on SageMaker too
        from estimators.estimator._launch import _users_frame

        message = (
            f"Attaching to the local job {job_name!r}. For a SageMaker job of that name, pass "
            "sagemaker_session=Session(). Pass LocalSession() to silence this."
        )
        warnings.warn(message, EstimatorsWarning, stacklevel=_users_frame())
    return LocalSession()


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
