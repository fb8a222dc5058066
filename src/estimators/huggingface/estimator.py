"""The Hugging Face estimator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from estimators._core import distribution as launchers
from estimators._plan.options import HuggingFaceOptions
from estimators.estimator import Framework
from estimators.estimator._options import takes
from estimators.exceptions import OptionError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from estimators._core.images import ImageFacts

__all__ = ["HuggingFace"]


@takes(
    HuggingFaceOptions,
    """py_version entry_point transformers_version tensorflow_version pytorch_version source_dir
    hyperparameters image_uri distribution compiler_config""",
)
class HuggingFace(Framework):
    """Run a Transformers script on PyTorch or TensorFlow. docs/options.md has the options."""

    _framework_name = "huggingface"
    _version_option = "transformers_version"

    def __init__(self, *args: Any, **options: Unpack[HuggingFaceOptions]) -> None:
        named = HuggingFace._by_name(args, options)
        named.setdefault("enable_sagemaker_metrics", True)
        super().__init__(**named)

    @property
    def framework_version(self) -> Any:
        """v2's attribute for `transformers_version`."""
        return self.transformers_version

    @framework_version.setter
    def framework_version(self, version: Any) -> None:
        self.transformers_version = version

    def _distribution_configuration(self, distribution: Mapping[str, Any]) -> dict[str, Any]:
        for strategy in ("pytorchddp", "torch_distributed"):
            if strategy in launchers.enabled(distribution):
                return launchers.torch_settings(distribution, strategy, self.instance_type)
        return super()._distribution_configuration(distribution)

    def _image_arguments(self) -> dict[str, Any]:
        return {
            "base_framework_version": _base_of(self.pytorch_version, self.tensorflow_version),
            # Only the oldest images need it named; the later ones have theirs in the table.
            "container_version": "cu110-ubuntu18.04",
        }

    def _image_options(self) -> dict[str, str]:
        base = "tensorflow_version" if self.tensorflow_version else "pytorch_version"
        return super()._image_options() | {"base_framework_version": base}

    @classmethod
    def _options_of_image(cls, facts: ImageFacts) -> dict[str, Any]:
        from estimators._core.images.versions import split_base

        base, version = split_base(facts.base_framework_version or "")
        return super()._options_of_image(facts) | {f"{base}_version": version}

    def _model_class(self) -> tuple[Any, dict[str, Any]]:
        from estimators.huggingface.model import HuggingFaceModel

        return HuggingFaceModel, {
            "pytorch_version": self.pytorch_version,
            "tensorflow_version": self.tensorflow_version,
        }

    def _model_entry_point(self) -> None:
        """The inference image has a handler of its own, which a training script is not."""


def _base_of(pytorch_version: Any, tensorflow_version: Any) -> str:
    if bool(pytorch_version) == bool(tensorflow_version):
        raise OptionError(
            "pytorch_version",
            "Transformers runs on one framework.",
            "Give either pytorch_version or tensorflow_version.",
        )
    return f"pytorch{pytorch_version}" if pytorch_version else f"tensorflow{tensorflow_version}"
