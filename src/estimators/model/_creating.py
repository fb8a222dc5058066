"""From a model to the spec of what is created for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from estimators._core.tags import is_jumpstart, joined, jumpstart_tags
from estimators._hosting import checks
from estimators._hosting.defaults import capture_key_for, tags_for, volume_key_for
from estimators._hosting.endpoints import MODEL
from estimators._hosting.spec import EndpointSpec, ModelSpec
from estimators._hosting.staging import Staging
from estimators._plan.checks.image import NO_IMAGE
from estimators._plan.checks.options import BAD_VALUE
from estimators._plan.context import UNKNOWN_IMAGE, UNKNOWN_ROLE
from estimators._util.mappings import member_at
from estimators.exceptions import OptionError
from estimators.utils import _base_of_image, base_from_name, name_from_base

if TYPE_CHECKING:
    from estimators.model._model import Model

_PICK_THE_IMAGE = ("image_uri", "instance_type", "accelerator_type", "region")


class Draft(NamedTuple):
    staging: Staging
    spec: ModelSpec
    #: What generated names start with.
    base_name: str
    #: The user's tags and JumpStart's, for all that is created.
    tags: Any


@contextmanager
def drafted(model: Model, instance_type: Any, tags: Any, **arguments: Any) -> Iterator[Draft]:
    """Run the hooks. Afterwards the model shows what was created, if that is still there."""
    checks.require_aws(model.sagemaker_session, instance_type)
    checks.require_plain({"instance_type": instance_type, "tags": tags})
    model._session._clients.require_region()
    made = None
    try:
        with model._staged() as (copy, staging):
            made = _draft(copy, staging, instance_type, tags, arguments)
            yield made
    except BaseException:
        if made and made.staging.made.holds(MODEL):
            _hand_back(model, copy, made)
        raise
    _hand_back(model, copy, made)


def _draft(
    model: Model, staging: Staging, instance_type: Any, tags: Any, arguments: Mapping[str, Any]
) -> Draft:
    session = staging.session
    if model.name == model._generated_name:
        model.name = None
    if not isinstance(model.name, str | None):
        raise OptionError("name", f"{model.name!r} is not a name.", "Pass text.")
    if not isinstance(instance_type, str | None):
        fix = "Pass one such as ml.m5.large. The count comes first."
        raise OptionError("instance_type", f"{instance_type!r} is not a type's name.", fix)
    try:
        container = model.prepare_container_def(instance_type, **arguments)
    except OptionError as error:
        is_of_image = error.option in _PICK_THE_IMAGE or error.option.endswith("_version")
        finding = (NO_IMAGE if is_of_image else BAD_VALUE).of(error)
        if finding.code in map(str.upper, map(str, model.ignore_checks or ())):
            raise  # there is no container to send
        staging.findings.append(finding)
        container = {"Image": UNKNOWN_IMAGE}
    data = member_at(model.model_data, "S3DataSource.S3Uri") or model.model_data
    if model.name:
        base = base_from_name(model.name)
    elif is_jumpstart(data) or is_jumpstart(model.source_dir):
        base = "sagemaker-jumpstart"
    else:
        base = _base_of_image(str(container.get("Image", "")))
    jumpstart = jumpstart_tags("inference", model=data, script=model.source_dir)
    tags = joined(model._tags, tags, jumpstart if session.settings.include_jumpstart_tags else None)
    role = model.role or model._default("ExecutionRoleArn")
    spec = ModelSpec(
        name=model.name or name_from_base(base),
        name_is_generated=not model.name,
        role_arn=session.expand_role(role) if role else UNKNOWN_ROLE,
        container=container,
        vpc_config=model._default("VpcConfig") if model.vpc_config is None else model.vpc_config,
        is_isolated=model.enable_network_isolation(),
        tags=tags_for(session, "Model", tags),
    )
    return Draft(staging, spec, base, tags)


def _hand_back(model: Model, copy: Model, made: Draft) -> None:
    model._take_uploads(copy, made.staging)
    model.name = made.spec.name
    model._generated_name = made.spec.name if made.spec.name_is_generated else None


def endpoint_of(draft: Draft, options: Mapping[str, Any]) -> EndpointSpec:
    """`options` are the arguments of `Model.deploy`."""
    session, is_update = draft.staging.session, bool(options["update_endpoint"])
    if is_update and not options["endpoint_name"]:
        raise OptionError("endpoint_name", "No endpoint is named to update.", "Pass its name.")
    name = options["endpoint_name"] or name_from_base(draft.base_name)
    serverless, capture = (
        checks.settings_of(option, options[option], class_name)
        for option, class_name in (
            ("serverless_inference_config", "ServerlessInferenceConfig"),
            ("data_capture_config", "DataCaptureConfig"),
        )
    )
    capture_key = capture_key_for(session)
    if capture and capture_key:
        capture.setdefault("KmsKeyId", capture_key)
    types = [] if serverless else [str(options["instance_type"])]
    return EndpointSpec(
        name=name,
        config_name=draft.spec.name if is_update else name,
        model_name=draft.spec.name,
        is_update=is_update,
        instance_type=options["instance_type"],
        instance_count=options["initial_instance_count"],
        serverless=serverless,
        accelerator_type=options["accelerator_type"],
        volume_size=options["volume_size"],
        download_timeout=options["model_data_download_timeout"],
        health_check_timeout=options["container_startup_health_check_timeout"],
        routing=_routing(options["routing_config"]),
        ami_version=options["inference_ami_version"],
        kms_key=options["kms_key"] or volume_key_for(session, types),
        data_capture=capture,
        config_tags=tags_for(session, "EndpointConfig", draft.tags),
        tags=tags_for(session, "Endpoint", draft.tags),
    )


def _routing(config: Any) -> Any:
    """The strategy may be one of v2's enum, or text in any case."""
    strategy = member_at(config, "RoutingStrategy")
    if not strategy:
        return config or None
    return {**config, "RoutingStrategy": str(getattr(strategy, "name", strategy)).upper()}
