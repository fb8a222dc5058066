"""`LocalSession`: a session whose jobs run on this machine."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.connection import Connection
from estimators._session_jobs import seconds
from estimators.session import Session

if TYPE_CHECKING:
    from estimators._backends.protocol import Backend

__all__ = ["LocalSession"]


class LocalSession(Session):
    """Runs every job on this machine, whatever its instance type. AWS serves only s3:// URIs.

    Args:
        boto_session: Supplies the credentials for S3.
        s3_endpoint_url: Another endpoint for S3.
        disable_local_code: Ignored. v2 used it to send the code through S3.
        interrupt_after: Rehearse a spot interruption: kill the script after this many seconds,
            and start it again on its checkpoints.
        grace_seconds: How long a stopped script has between SIGTERM and SIGKILL.
    """

    local_mode = True

    def __init__(
        self,
        boto_session: Any = None,
        default_bucket: str | None = None,
        s3_endpoint_url: str | None = None,
        disable_local_code: bool = False,
        sagemaker_config: dict[str, Any] | None = None,
        default_bucket_prefix: str | None = None,
        *,
        interrupt_after: float | None = None,
        grace_seconds: float = 10,
        poll_seconds: float = 0.05,
    ) -> None:
        super().__init__(
            boto_session,
            default_bucket=default_bucket,
            sagemaker_config=sagemaker_config,
            default_bucket_prefix=default_bucket_prefix,
            poll_seconds=poll_seconds,
        )
        self._interrupt_after = (
            None if interrupt_after is None else seconds("interrupt_after", interrupt_after)
        )
        self._grace = seconds("grace_seconds", grace_seconds)
        if s3_endpoint_url:
            self.s3_client = self.boto_session.client("s3", endpoint_url=s3_endpoint_url)

    @cached_property
    def _backend(self) -> Backend:
        from estimators._backends.local.backend import LocalBackend

        return LocalBackend(self._aws, self._poll_seconds, self._interrupt_after, self._grace)

    @classmethod
    def _beside(cls, session: Session) -> LocalSession:
        """Return a local session with another session's credentials and defaults."""
        local = cls()
        config, bucket, account = (
            session.sagemaker_config,
            session._bucket.configured,
            session._account.known_id,
        )
        local._connect(Connection(session._clients, config, bucket, account=account))
        return local
