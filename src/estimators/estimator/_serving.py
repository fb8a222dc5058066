"""From an estimator's latest job to a model, an endpoint or a transformer.

The hosting code is loaded by the first of these calls.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from estimators import vpc_utils
from estimators._core.unbuilt import NotBuilt
from estimators._plan.training.request import vpc_config
from estimators._plan.validation import arguments_in
from estimators.estimator._job import LatestJob
from estimators.exceptions import OptionError, _warn, catchable_as
from estimators.vpc_utils import VPC_CONFIG_DEFAULT

if TYPE_CHECKING:
    from estimators.transformer import Transformer

STILL_BILLED = "The endpoint is not deleted, and is still billed. Call predictor.delete_endpoint()."
#: The arguments of `transformer` that are not the transformer's.
_OF_THE_MODEL = ("role", "vpc_config_override", "model_server_workers", "entry_point")
#: What `Model.deploy` takes beyond the estimator's own `deploy`.
_PASSED_ON = (
    *("accept_eula", "endpoint_logging", "endpoint_type", "inference_ami_version"),
    *("inference_component_name", "managed_instance_scaling", "routing_config"),
)


class Serving(LatestJob):
    """The methods of an estimator that put its model to use."""

    compile_model = NotBuilt("Neo compilation")
    register = NotBuilt("The model registry")

    def get_vpc_config(
        self, vpc_config_override: Any = VPC_CONFIG_DEFAULT
    ) -> dict[str, Any] | None:
        """Return the job's `VpcConfig`, or None outside a VPC. An override takes its place."""
        if vpc_config_override == VPC_CONFIG_DEFAULT:
            return vpc_config(self.subnets, self.security_group_ids)
        return vpc_utils.sanitize(vpc_config_override)

    def create_model(self, *args: Any, **kwargs: Any) -> Any:
        """Return a `Model` of the latest job, once that has ended. Nothing is created in AWS."""
        raise _no_model_class(self)

    def deploy(
        self,
        initial_instance_count: int | None = None,
        instance_type: str | None = None,
        serializer: Any = None,
        deserializer: Any = None,
        accelerator_type: str | None = None,
        endpoint_name: str | None = None,
        use_compiled_model: bool = False,
        wait: bool = True,
        model_name: str | None = None,
        kms_key: str | None = None,
        data_capture_config: Any = None,
        tags: Any = None,
        serverless_inference_config: Any = None,
        async_inference_config: Any = None,
        volume_size: int | None = None,
        model_data_download_timeout: int | None = None,
        container_startup_health_check_timeout: int | None = None,
        inference_recommendation_id: str | None = None,
        explainer_config: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Put the latest job's model on a new endpoint, and return a `Predictor` for it.

        docs/hosting.md describes the arguments. Any others go to `create_model`.
        """
        options = arguments_in(locals(), but=("use_compiled_model", "model_name", "kwargs"))
        from estimators._hosting import checks

        self._job()
        checks.require_built(use_compiled_model=use_compiled_model, **options)
        checks.require_aws(kwargs.get("sagemaker_session", self.sagemaker_session), instance_type)
        if kwargs.pop("update_endpoint", None):
            _warn("update_endpoint is ignored here, as in v2. create_model().deploy() takes it.")
        options |= {name: kwargs.pop(name) for name in _PASSED_ON if name in kwargs}
        name = self._get_or_create_name()
        model = self.create_model(**{"model_kms_key": self.output_kms_key, **kwargs})
        model.name = model_name or kwargs.get("name") or name
        options.update(endpoint_name=endpoint_name or name, tags=tags or self.tags)
        return model.deploy(**options)

    def delete_endpoint(self, *args: Any, **kwargs: Any) -> None:
        """Do nothing, as in v2. The predictor has the method that deletes."""
        _warn(STILL_BILLED)

    def transformer(
        self,
        instance_count: int,
        instance_type: str,
        strategy: str | None = None,
        assemble_with: str | None = None,
        output_path: str | None = None,
        output_kms_key: str | None = None,
        accept: str | None = None,
        env: Mapping[str, str] | None = None,
        max_concurrent_transforms: int | None = None,
        max_payload: int | None = None,
        tags: Any = None,
        role: str | None = None,
        volume_kms_key: str | None = None,
        vpc_config_override: Any = VPC_CONFIG_DEFAULT,
        enable_network_isolation: bool | None = None,
        model_name: str | None = None,
    ) -> Transformer:
        """Create the latest job's model, and return a `Transformer` of it. See docs/batch.md."""
        return self._transformer(arguments_in(locals()))

    def _transformer(self, options: dict[str, Any]) -> Transformer:
        from estimators._hosting import checks
        from estimators.transformer import Transformer

        checks.require_aws(self.sagemaker_session, options["instance_type"])
        name, isolated = options.pop("model_name"), options.pop("enable_network_isolation")
        of_model = {option: options.pop(option) for option in _OF_THE_MODEL if option in options}
        if self.latest_training_job is None and name:
            return Transformer(
                name,
                **options | {"tags": options["tags"] or self.tags},
                base_transform_job_name=self.base_job_name,
                sagemaker_session=self.sagemaker_session,
            )
        self._job()
        role = of_model.pop("role")
        isolated = self.enable_network_isolation() if isolated is None else isolated
        model = self.create_model(
            **of_model, model_kms_key=self.output_kms_key, enable_network_isolation=isolated
        )
        model.name, model.role = self._get_or_create_name(name), role or model.role
        return self._transformer_of(model, options)

    def _transformer_of(self, model: Any, options: dict[str, Any]) -> Transformer:
        options["tags"] = options["tags"] or self.tags
        transformer: Transformer = model._transformer(options, self.base_job_name)
        return transformer

    def _model_options(self, role: str | None, vpc_config_override: Any) -> dict[str, Any]:
        """Return what every model takes from its estimator."""
        return {
            "model_data": self.model_data,
            "role": role or self.role,
            "vpc_config": self.get_vpc_config(vpc_config_override),
            "sagemaker_session": self.sagemaker_session,
            "ignore_checks": self.ignore_checks,
            "strict": self.strict,
        }


class FrameworkServing(Serving):
    """A framework's model serves with the training code, unless it is given other code."""

    def create_model(
        self,
        model_server_workers: int | None = None,
        role: str | None = None,
        vpc_config_override: Any = VPC_CONFIG_DEFAULT,
        entry_point: Any = None,
        source_dir: Any = None,
        dependencies: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Return a model of the latest job, once that has ended. Nothing is created in AWS.

        What is not given comes from the estimator. `kwargs` go to the model's class.
        """
        model_class, own = self._model_class()
        options = self._model_options(role, vpc_config_override) | {
            "entry_point": entry_point or self._model_entry_point(),
            "source_dir": source_dir or self._model_source_dir(),
            # The paths of a git checkout mean nothing here, and its files are in the archive.
            "dependencies": dependencies or (None if self.git_config else self.dependencies),
            "code_location": self.code_location,
            "model_server_workers": model_server_workers,
            "py_version": self.py_version,
        }
        model = model_class(**self._framework_options() | options | own | kwargs)
        model._packed_dependencies = None if dependencies else model.dependencies
        return model

    def _model_class(self) -> tuple[Any, dict[str, Any]]:
        """Return the framework's model class, and what it takes beyond the usual."""
        raise _no_model_class(self)

    def _framework_options(self) -> dict[str, Any]:
        from estimators._core.images import parse_image

        image = self.image_uri
        if (
            image
            and (facts := parse_image(image))
            and facts.framework not in ("xgboost", "sklearn")
        ):
            # AWS's deep learning images either train or serve.
            image = image if "-inference" in image or not self.framework_version else None
        return {
            "name": self._get_or_create_name(),
            "image_uri": image,
            "container_log_level": self.container_log_level,
            self._version_option: self.framework_version,
        }

    def _model_source_dir(self) -> str | None:
        return self.uploaded_code.s3_prefix if self.uploaded_code else None

    def _model_entry_point(self) -> Any:
        return self.uploaded_code.script_name if self.uploaded_code else self.entry_point

    def transformer(  # type: ignore[override]
        self,
        instance_count: int,
        instance_type: str,
        strategy: str | None = None,
        assemble_with: str | None = None,
        output_path: str | None = None,
        output_kms_key: str | None = None,
        accept: str | None = None,
        env: Mapping[str, str] | None = None,
        max_concurrent_transforms: int | None = None,
        max_payload: int | None = None,
        tags: Any = None,
        role: str | None = None,
        model_server_workers: int | None = None,
        volume_kms_key: str | None = None,
        entry_point: Any = None,
        vpc_config_override: Any = VPC_CONFIG_DEFAULT,
        enable_network_isolation: bool | None = None,
        model_name: str | None = None,
    ) -> Transformer:
        """Create the latest job's model, and return a `Transformer` of it. See docs/batch.md."""
        return self._transformer(arguments_in(locals()))

    def _transformer_of(self, model: Any, options: dict[str, Any]) -> Transformer:
        if isinstance(options["env"], Mapping | None):
            variables = model.env or model._default("PrimaryContainer.Environment") or {}
            options["env"] = {**variables, **(options["env"] or {})}
        return super()._transformer_of(model, options)


def _no_model_class(estimator: Serving) -> OptionError:
    message = f"{type(estimator).__name__} has no model class."
    fix = "Override create_model, or give model_data to a Model."
    return catchable_as(OptionError, NotImplementedError)("create_model", message, fix)
