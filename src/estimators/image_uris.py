"""Find the URI of one of AWS's container images, without calling AWS."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from estimators.exceptions import OptionError

__all__ = ["retrieve"]


def retrieve(
    framework: str,
    region: str,
    version: str | None = None,
    py_version: str | None = None,
    instance_type: str | None = None,
    accelerator_type: str | None = None,
    image_scope: str | None = None,
    container_version: str | None = None,
    distribution: Mapping[str, Any] | None = None,
    base_framework_version: str | None = None,
    training_compiler_config: object = None,
    model_id: str | None = None,
    model_version: str | None = None,
    hub_arn: str | None = None,
    tolerate_vulnerable_model: bool = False,
    tolerate_deprecated_model: bool = False,
    sdk_version: str | None = None,
    inference_tool: str | None = None,
    serverless_inference_config: object = None,
    sagemaker_session: object = None,
    config_name: str | None = None,
    model_type: object = None,
) -> str:
    """Return the URI of a framework's or a built-in algorithm's image.

    Args:
        framework: A name such as "pytorch", "xgboost", "linear-learner" or "debugger".
        region: The region that will pull the image.
        version: The framework's version; for "huggingface", that of Transformers.
        py_version: Such as "py312". The default is the newest that the version has.
        instance_type: Chooses among CPU, GPU, Trainium and Graviton images.
        accelerator_type: Chooses the Elastic Inference image.
        image_scope: "training", "inference" or "inference_graviton".
        container_version: The end of the tag, such as "cu121", for images that have several.
        distribution: With "smdistributed", a few old releases use their CUDA 11 build.
        base_framework_version: For "huggingface", such as "pytorch2.1.0".
        sdk_version: For Neuron images, such as "sdk2.4.0".
        inference_tool: "neuron" chooses PyTorch's Neuron image.
        serverless_inference_config: Anything but None chooses the CPU image.

    The other arguments belong to JumpStart and Training Compiler, which are not built.

    Raises:
        OptionError: No image fits. Its `option` names the argument to change.
    """
    from estimators._core.images.lookup import find_image

    if model_id or model_version:
        raise _not_built("model_id", "JumpStart")
    if training_compiler_config:
        raise _not_built("training_compiler_config", "Training Compiler")
    if inference_tool:
        if (framework, inference_tool) != ("pytorch", "neuron"):
            raise _not_built("inference_tool", f"The lookup of {framework} {inference_tool} images")
        framework = "pytorch-neuron"
    uri = find_image(
        framework,
        region,
        version=version,
        py_version=py_version,
        base=base_framework_version,
        instance_type=instance_type,
        image_scope="eia" if accelerator_type else image_scope,
        container_version=container_version,
        serverless=serverless_inference_config is not None,
        smdistributed="smdistributed" in (distribution or ()),
    )
    return re.sub(r"(?<=-)sdk[\d.]+", lambda known: sdk_version or known[0], uri)


def _not_built(option: str, feature: str) -> OptionError:
    return OptionError(
        option, f"{feature} is not built into this package.", "Name the image with image_uri."
    )
