"""Tuning jobs on SageMaker."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from estimators._backends.aws.clients import Clients
from estimators._backends.aws.pacing import Pacer
from estimators._backends.sagemaker.create import Kind, create_once
from estimators._backends.sagemaker.refusals import must_exist, stopping
from estimators._core.trials import searches
from estimators._util.aws_errors import calling_aws
from estimators._util.mappings import member_at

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
        with (
            must_exist("tuning job", name, self._clients),
            calling_aws(f"describe the tuning job {name}"),
        ):
            job: dict[str, Any] = self._client.describe_hyper_parameter_tuning_job(
                HyperParameterTuningJobName=name
            )
        return job

    def trials(self, name: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        query = {"HyperParameterTuningJobName": name, "MaxResults": 100}
        with (
            must_exist("tuning job", name, self._clients),
            calling_aws(f"list the trials of {name}"),
        ):
            list_page = self._client.list_training_jobs_for_hyper_parameter_tuning_job
            while True:
                page = self._pacer.call(list_page, **query)
                found += page["TrainingJobSummaries"]
                if not page.get("NextToken"):
                    return found
                query["NextToken"] = page["NextToken"]

    def stop(self, name: str) -> None:
        status = "HyperParameterTuningJobStatus"
        with stopping(f"tuning job {name}", lambda: self.describe(name)[status] != "InProgress"):
            self._client.stop_hyper_parameter_tuning_job(HyperParameterTuningJobName=name)
