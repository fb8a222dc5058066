"""Move a running endpoint to a changed copy of its config."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from estimators._hosting import checks, endpoints
from estimators._hosting.defaults import capture_key_for, tags_for, volume_key_for
from estimators._hosting.endpoints import CONFIG, ENDPOINT
from estimators._hosting.rollback import Rollback
from estimators._hosting.spec import EndpointSpec
from estimators._plan.checks.api_model import ApiModel
from estimators._plan.checks.limits import findings_in
from estimators._util.mappings import without_none
from estimators._util.objects import plain_copy
from estimators.exceptions import OptionError
from estimators.utils import name_from_base

if TYPE_CHECKING:
    from estimators.session import Session

_OPTIONS = EndpointSpec.OPTIONS | {
    "DataCaptureConfig": "data_capture_config_dict",
    "ProductionVariants.*.ModelName": "model_name",
    "ProductionVariants.*.ManagedInstanceScaling.MaxInstanceCount": "max_instance_count",
    "ProductionVariants.*.ManagedInstanceScaling.MinInstanceCount": "min_instance_count",
}


@dataclass(frozen=True)
class Change:
    """The arguments of `Predictor.update_endpoint`. What is None stays as it is."""

    initial_instance_count: int | None = None
    instance_type: str | None = None
    accelerator_type: str | None = None
    model_name: str | None = None
    max_instance_count: int | None = None
    min_instance_count: int | None = None
    tags: Any = None
    kms_key: str | None = None
    data_capture: Mapping[str, Any] | None = None


def update(
    session: Session, name: str, change: Change, *, wait: bool, base_name: str | None = None
) -> None:
    """The new config is named after `base_name`, or else after the old one, which is kept."""
    checks.require_aws(session, change.instance_type)
    variant = _new_variant(change)
    endpoint = endpoints.describe(session, ENDPOINT, name)
    old = endpoints.describe(session, CONFIG, endpoint["EndpointConfigName"])
    model = ApiModel(session._clients.service_model("sagemaker"))
    members = model.shape_for("CreateEndpointConfigInput").members
    request = {member: old[member] for member in members if old.get(member)}
    config = request["EndpointConfigName"] = name_from_base(base_name or old["EndpointConfigName"])
    if variant:
        request["ProductionVariants"] = [variant | _model_of(change, old)]
    request |= _settings(session, change, request, old["EndpointConfigArn"])
    request = plain_copy(request)
    checks.enforce(findings_in(model, "CreateEndpointConfig", request, _OPTIONS))
    with Rollback(session) as made:
        made.create(CONFIG, request)
        made.update(name, config)
        if wait:
            endpoints.wait(session, name, config=config)


def _new_variant(change: Change) -> dict[str, Any] | None:
    scaling = without_none(
        MaxInstanceCount=change.max_instance_count, MinInstanceCount=change.min_instance_count
    )
    variant = without_none(
        InitialInstanceCount=change.initial_instance_count,
        InstanceType=change.instance_type,
        AcceleratorType=change.accelerator_type or None,
        ManagedInstanceScaling=scaling or None,
    )
    if not variant and not change.model_name:
        return None
    for option in ("initial_instance_count", "instance_type"):
        if getattr(change, option) is None:
            fix = "To change the instances or the model, give both the count and the type."
            raise OptionError(option, "It is missing.", fix)
    return {"VariantName": "AllTraffic", **variant}


def _model_of(change: Change, config: Mapping[str, Any]) -> dict[str, Any]:
    names = [change.model_name] if change.model_name else model_names(config)
    if len(names) > 1:
        problem = f"The endpoint serves {' and '.join(names)}, and would be left with one variant."
        raise OptionError("model_name", problem, "Name the model to keep.")
    # An endpoint of inference components names no model.
    return {"ModelName": names[0], "InitialVariantWeight": 1} if names else {}


def _settings(
    session: Session, change: Change, request: Mapping[str, Any], old_arn: str
) -> dict[str, Any]:
    types = [str(v["InstanceType"]) for v in request["ProductionVariants"] if "InstanceType" in v]
    key = change.kms_key or request.get("KmsKeyId") or volume_key_for(session, types)
    capture = change.data_capture or request.get("DataCaptureConfig")
    if isinstance(capture, Mapping):
        capture = {**without_none(KmsKeyId=capture_key_for(session)), **capture}
    tags = tags_for(session, CONFIG.resource, change.tags or endpoints.tags(session, old_arn))
    return without_none(KmsKeyId=key, DataCaptureConfig=capture, Tags=tags or None)


def model_names(config: Mapping[str, Any]) -> list[str]:
    names = (variant.get("ModelName") for variant in config["ProductionVariants"])
    return list(dict.fromkeys(filter(None, names)))
