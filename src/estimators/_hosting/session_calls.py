"""The methods of `Session` that concern models, endpoints and transform jobs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from estimators.exceptions import OptionError

if TYPE_CHECKING:
    from estimators.session import Session


class HostingCalls:
    """Each loads the hosting code when it is first called."""

    local_mode: bool

    def _on_aws(self) -> Session:
        if self.local_mode:
            problem = "A LocalSession has no endpoints or transform jobs."
            raise OptionError("sagemaker_session", problem, "Use a Session.")
        return cast("Session", self)

    def delete_endpoint(self, endpoint_name: str) -> None:
        from estimators._hosting.endpoints import ENDPOINT, delete

        delete(self._on_aws(), ENDPOINT, endpoint_name)

    def delete_endpoint_config(self, endpoint_config_name: str) -> None:
        from estimators._hosting.endpoints import CONFIG, delete

        delete(self._on_aws(), CONFIG, endpoint_config_name)

    def delete_model(self, model_name: str) -> None:
        from estimators._hosting.endpoints import MODEL, delete

        delete(self._on_aws(), MODEL, model_name)

    def describe_model(self, name: str) -> dict[str, Any]:
        from estimators._hosting.endpoints import MODEL, describe

        return describe(self._on_aws(), MODEL, name)

    def wait_for_endpoint(
        self, endpoint: str, poll: float | None = None, live_logging: bool = False
    ) -> dict[str, Any]:
        """Wait until an endpoint is in service and return its description. A failed one raises."""
        from estimators._hosting.endpoints import wait

        session = self._on_aws()
        return wait(session, endpoint, logs=live_logging, poll_seconds=session._poll(poll))

    def describe_transform_job(self, job_name: str) -> dict[str, Any]:
        from estimators._hosting.transform_jobs import describe

        return describe(self._on_aws(), job_name)

    def stop_transform_job(self, name: str) -> None:
        """Ask a job to stop, without waiting. A job that has ended is left as it is."""
        from estimators._hosting.transform_jobs import stop

        stop(self._on_aws(), name)

    def wait_for_transform_job(self, job: str, poll: float | None = None) -> dict[str, Any]:
        """Wait until a job ends and return its description. A failed job raises."""
        from estimators._hosting.transform_jobs import follow

        session = self._on_aws()
        follow(session, job, logs=False, poll_seconds=session._poll(poll))
        return self.describe_transform_job(job)

    def logs_for_transform_job(
        self, job_name: str, wait: bool = False, poll: float | None = None
    ) -> None:
        """Print a job's log so far. With `wait`, go on until it ends."""
        from estimators._hosting.transform_jobs import follow

        session = self._on_aws()
        follow(session, job_name, logs=True, wait=wait, poll_seconds=session._poll(poll))
