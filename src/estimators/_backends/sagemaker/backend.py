"""Training jobs on SageMaker."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.bucket import DefaultBucket
from estimators._backends.aws.clients import Clients
from estimators._backends.aws.pacing import Pacer
from estimators._backends.protocol import ENDED, LogReader, instances_in
from estimators._backends.sagemaker.code import CodeStore
from estimators._backends.sagemaker.create import create_job, name_taken
from estimators._backends.sagemaker.refusals import must_exist, stopping
from estimators._plan.context import Context
from estimators._util.aws_errors import calling_aws, error_code, is_denied
from estimators.exceptions import AWSError, NoJobError, OptionError

if TYPE_CHECKING:
    from estimators._plan.plan import Plan
    from estimators._plan.training.spec import JobSpec


class SageMakerBackend:
    def __init__(self, clients: Clients, bucket: DefaultBucket, poll_seconds: float) -> None:
        self._clients = clients
        self._bucket = bucket
        self._code = CodeStore(clients, bucket)
        self._creates, self._describes = Pacer(), Pacer()
        self.poll_seconds = poll_seconds

    @property
    def _client(self) -> Any:
        return self._clients.get("sagemaker")

    def context(self) -> Context:
        account = self._bucket._account
        return Context(
            False,
            self._clients.region,
            self._bucket._defaults.values,
            partial(self._clients.service_model, "sagemaker"),
            self._bucket.configured,
            self._bucket.prefix,
            account.known_id,
            dict(account._roles),
        )

    def upload_code(self, job: JobSpec, before_replacing: Callable[[], None]) -> None:
        if job.uses_default_bucket:
            self._bucket.ensure()
        if job.source and job.code_uri:
            put = partial(self._code.put, job.source, job.code_uri, job.code_encryption)
            if not put(replace=False):
                # The archive of a job stays. That of a launch that failed may go.
                before_replacing()
                if job.name_is_generated or self._exists(job.name):
                    raise name_taken(job.name, client=self._client)
                put(replace=True)

    def submit(self, plan: Plan) -> Mapping[str, Any]:
        job = plan._job
        self.upload_code(job, partial(self._require_no_tuning_job, job))
        for uri, path in job.extra_uploads.items():
            self._code.put_file(path, uri)
        asked = job.hook_was_asked_for or job.profiler_was_asked_for or job.options["rules"]
        send = partial(self._creates.call, self._client.create_training_job)
        describe = partial(self._describes.call, self.describe)
        return create_job(send, plan.request, describe, may_drop_monitoring=not asked)

    def describe(self, name: str) -> dict[str, Any]:
        with (
            must_exist("training job", name, self._clients),
            calling_aws(f"describe the job {name}"),
        ):
            description: dict[str, Any] = self._client.describe_training_job(TrainingJobName=name)
        return description

    def newest(self, limit: int, contains: str) -> list[dict[str, Any]]:
        query = {"SortBy": "CreationTime", "SortOrder": "Descending"}
        query |= {"NameContains": contains} if contains else {}
        paging = {"MaxItems": limit, "PageSize": min(limit, 100)}
        with calling_aws("list the training jobs"):
            pages = self._client.get_paginator("list_training_jobs")
            found = pages.paginate(**query, PaginationConfig=paging)
            return [job for page in found for job in page["TrainingJobSummaries"]]

    def tags(self, description: Mapping[str, Any]) -> list[dict[str, str]]:
        with calling_aws(f"list the tags of {description['TrainingJobName']}"):
            pages = self._client.get_paginator("list_tags")
            found = pages.paginate(ResourceArn=description["TrainingJobArn"])
            return [tag for page in found for tag in page.get("Tags", ())]

    def update(self, name: str, changes: Mapping[str, Any]) -> None:
        with calling_aws(f"update the job {name}"):
            self._client.update_training_job(TrainingJobName=name, **changes)

    def stop(self, name: str) -> None:
        over = (*ENDED, "Stopping")
        with stopping(f"job {name}", lambda: self.describe(name)["TrainingJobStatus"] in over):
            self._client.stop_training_job(TrainingJobName=name)

    def gpu_utilisation(
        self, description: Mapping[str, Any], seconds: float
    ) -> dict[str, list[float]] | None:
        from estimators._backends.sagemaker.cloudwatch import gpu_utilisation

        name, hosts = description["TrainingJobName"], instances_in(description)
        return gpu_utilisation(self._clients.get("cloudwatch"), name, hosts, seconds)

    def log_reader(self, name: str) -> LogReader:
        from estimators._backends.sagemaker.logs import CloudWatchReader

        return CloudWatchReader(self._clients.get("logs"), name)

    def _require_no_tuning_job(self, job: JobSpec) -> None:
        """A tuning job keeps its trials' code where a training job of its name would."""
        if job.name_is_generated:  # it is given up for another
            return
        name, describe = job.name, self._client.describe_hyper_parameter_tuning_job
        try:
            with calling_aws(f"look for a tuning job named {name}"):
                self._describes.call(describe, HyperParameterTuningJobName=name)
        except AWSError as error:
            # No tuning job has a name that is invalid for one, and many roles may only train.
            if is_denied(error) or error_code(error) in ("ResourceNotFound", "ValidationException"):
                return
            raise
        message = f"The code of the tuning job {name} would be replaced."
        raise OptionError("job_name", message, "Use another name, or leave it out.")

    def _exists(self, name: str) -> bool:
        try:
            self._describes.call(self.describe, name)
        except NoJobError:
            return False
        return True
