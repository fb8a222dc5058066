"""Tuning jobs on SageMaker."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from estimators._aws.clients import Clients
from estimators._aws.errors import calling_aws, error_code, reworded
from estimators._aws.pacing import Pacer
from estimators._backends.sagemaker.backend import is_missing
from estimators._backends.sagemaker.create import Kind, create_once
from estimators._spec.request import member_at
from estimators._spec.trials import searches
from estimators.exceptions import AWSError, NoJobError

TUNING_JOB = Kind(
    "tuning job",
    "HyperParameterTuningJob",
    "job_name",
    (
        *("HyperParameterTuningJobConfig.Strategy", "TrainingJobDefinitions"),
        *("TrainingJobDefinition.RoleArn", "TrainingJobDefinition.StaticHyperParameters"),
        *("TrainingJobDefinition.OutputDataConfig", "TrainingJobDefinition.InputDataConfig"),
    ),
    'HyperparameterTuner.attach("{name}")',
)


class SageMakerTuning:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._pacer = Pacer()

    @property
    def _client(self) -> Any:
        return self._clients.get("sagemaker")

    def create(self, request: Mapping[str, Any]) -> None:
        send = partial(self._pacer.call, self._client.create_hyper_parameter_tuning_job)
        create_once(TUNING_JOB, send, request, partial(self._describe_as_sent, request))

    def _describe_as_sent(self, request: Mapping[str, Any], name: str) -> dict[str, Any]:
        """The service adds metric definitions, which must not make our job look like another."""
        job: dict[str, Any] = self._pacer.call(self.describe, name)
        for sent, described in zip(searches(request), searches(job), strict=False):
            metrics = member_at(sent.definition, "AlgorithmSpecification.MetricDefinitions")
            described.definition["AlgorithmSpecification"]["MetricDefinitions"] = metrics
        return job

    def describe(self, name: str) -> dict[str, Any]:
        try:
            with calling_aws(f"describe the tuning job {name}"):
                job: dict[str, Any] = self._client.describe_hyper_parameter_tuning_job(
                    HyperParameterTuningJobName=name
                )
        except AWSError as error:
            raise self._if_missing(error, name) from None
        return job

    def trials(self, name: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        query = {"HyperParameterTuningJobName": name, "MaxResults": 100}
        try:
            with calling_aws(f"list the trials of {name}"):
                list_page = self._client.list_training_jobs_for_hyper_parameter_tuning_job
                while True:
                    page = self._pacer.call(list_page, **query)
                    found += page["TrainingJobSummaries"]
                    if not page.get("NextToken"):
                        return found
                    query["NextToken"] = page["NextToken"]
        except AWSError as error:
            raise self._if_missing(error, name) from None

    def stop(self, name: str) -> None:
        try:
            with calling_aws(f"stop the tuning job {name}"):
                self._client.stop_hyper_parameter_tuning_job(HyperParameterTuningJobName=name)
        except AWSError as error:
            refused = error_code(error) in ("ValidationException", "ResourceNotFound")
            if not refused or self.describe(name)["HyperParameterTuningJobStatus"] == "InProgress":
                raise

    def _if_missing(self, error: AWSError, name: str) -> Exception:
        message = f"There is no tuning job {name!r} in {self._clients.region}."
        return reworded(error, message, NoJobError) if is_missing(error) else error
