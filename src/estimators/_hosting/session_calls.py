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

    def describe_endpoint(self, endpoint_name: str) -> dict[str, Any]:
        from estimators._hosting.endpoints import ENDPOINT, describe

        return describe(self._on_aws(), ENDPOINT, endpoint_name)

    def describe_endpoint_config(self, endpoint_config_name: str) -> dict[str, Any]:
        from estimators._hosting.endpoints import CONFIG, describe

        return describe(self._on_aws(), CONFIG, endpoint_config_name)

    def endpoint_in_service_or_not(self, endpoint_name: str) -> bool:
        """Return whether the endpoint exists and is in service."""
        from estimators._hosting.endpoints import ENDPOINT, find

        found = find(self._on_aws(), ENDPOINT, endpoint_name)
        return found is not None and found["EndpointStatus"] == "InService"

    def update_endpoint(
        self, endpoint_name: str, endpoint_config_name: str, wait: bool = True
    ) -> str:
        """Move an endpoint to a config that exists, and return the endpoint's name."""
        from estimators._hosting import endpoints

        session = self._on_aws()
        endpoints.require_one_to_update(session, endpoint_name, "Name one that exists.")
        endpoints.update(session, endpoint_name, endpoint_config_name)
        if wait:
            endpoints.wait(session, endpoint_name, config=endpoint_config_name)
        return endpoint_name

    def list_tags(self, resource_arn: str, max_results: int = 50) -> list[dict[str, str]]:
        """Return all of a resource's tags but AWS's own, fetching `max_results` at a time."""
        from estimators._hosting.endpoints import tags

        return tags(self._on_aws(), resource_arn, MaxResults=max_results)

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
