"""Check everything, look at the names, upload, and only then create."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from estimators._backends.sagemaker.create import Kind, name_taken
from estimators._hosting import checks, endpoints
from estimators._hosting.endpoints import CONFIG, ENDPOINT, MODEL
from estimators._hosting.spec import EndpointSpec, ModelSpec
from estimators._hosting.staging import Staging
from estimators._util.aws_errors import is_denied
from estimators._util.mappings import member_at
from estimators.exceptions import AWSError, OptionError
from estimators.utils import name_from_base

if TYPE_CHECKING:
    from estimators.session import Session

#: What makes a model the same model, by the option that sets it.
_DEFINING = {
    "ExecutionRoleArn": "role",
    "PrimaryContainer.Image": "image",
    "PrimaryContainer.Environment": "environment",
    "PrimaryContainer.ModelDataUrl": "model data or code",
    "PrimaryContainer.ModelDataSource.S3DataSource.S3Uri": "model data or code",
    "VpcConfig": "VPC",
    "EnableNetworkIsolation": "network isolation",
}


def create_model(staging: Staging, model: ModelSpec) -> None:
    staging.findings += checks.of_model(staging.session, model)
    staging.check()
    _send_model(staging, model)


def deploy(
    staging: Staging, model: ModelSpec, endpoint: EndpointSpec, *, wait: bool, logs: bool
) -> None:
    session = staging.session
    staging.findings += [*checks.of_model(session, model), *checks.of_endpoint(session, endpoint)]
    staging.check()
    endpoint = _with_free_names(session, endpoint)
    _send_model(staging, model)
    staging.made.create(CONFIG, endpoint.config_request())
    if endpoint.is_update:
        staging.made.update(endpoint.name, endpoint.config_name)
    else:
        staging.made.create(ENDPOINT, endpoint.request())
    if wait:
        endpoints.wait(session, endpoint.name, config=endpoint.config_name, logs=logs)


def _with_free_names(session: Session, endpoint: EndpointSpec) -> EndpointSpec:
    if not endpoint.is_update:
        for kind in (ENDPOINT, CONFIG):
            if _existing(session, kind, endpoint.name):
                raise name_taken(endpoint.name, client=session.sagemaker_client, kind=kind)
        return endpoint
    fix = "Name one, or leave update_endpoint out."
    endpoints.require_one_to_update(session, endpoint.name, fix)
    if _existing(session, CONFIG, endpoint.config_name):
        return replace(endpoint, config_name=name_from_base(endpoint.config_name))
    return endpoint


def _send_model(staging: Staging, model: ModelSpec) -> None:
    """A model of this name is used as it is, provided that it is the very model."""
    session, request = staging.session, staging.settled(model.request())
    found = None if model.name_is_generated else _existing(session, MODEL, model.name)
    if found and (changed := _changes(request, found)):
        raise OptionError(
            "name",
            f"A model named {model.name} exists already, and differs in its {changed}.",
            "Use another name, or delete that model first.",
        )
    staging.upload()
    if not found:
        staging.made.create(MODEL, request)


def _changes(request: Mapping[str, Any], found: Mapping[str, Any]) -> str:
    sent, there = (
        {path: member_at(side, path) or None for path in _DEFINING} for side in (request, found)
    )
    if url := sent["PrimaryContainer.ModelDataUrl"]:
        # Describe may give an archive's URL a second time, as a data source.
        source = "PrimaryContainer.ModelDataSource.S3DataSource.S3Uri"
        there[source] = None if there[source] == url else there[source]
    return ", ".join(dict.fromkeys(w for path, w in _DEFINING.items() if sent[path] != there[path]))


def _existing(session: Session, kind: Kind, name: str) -> dict[str, Any] | None:
    """A role that may create and not describe learns of a taken name from the create call."""
    try:
        return endpoints.find(session, kind, name)
    except AWSError as error:
        if is_denied(error):
            return None
        raise
