"""The TensorFlow estimator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from estimators._spec import distribution as launchers
from estimators._spec.options import TensorFlowOptions
from estimators.estimator import Framework
from estimators.estimator._settings import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["TensorFlow"]


@takes(
    TensorFlowOptions,
    "py_version framework_version model_dir image_uri distribution compiler_config",
)
class TensorFlow(Framework):
    """Run a TensorFlow script. docs/options.md describes the options."""

    _framework_name = "tensorflow"
    _metrics_since = (1, 15)
    _ignored_old_names = ()

    def __init__(self, *args: Any, **options: Unpack[TensorFlowOptions]) -> None:
        super().__init__(**TensorFlow._by_name(args, options))

    def _prepare_code(self) -> None:
        super()._prepare_code()
        self._derive(model_dir=self._model_dir())

    def _launcher_settings(self) -> dict[str, Any]:
        model_dir = self._model_dir()
        return super()._launcher_settings() | (
            {} if model_dir is False else {"model_dir": model_dir}
        )

    def _model_dir(self) -> Any:
        if self.model_dir not in (None, True, ""):
            return self.model_dir
        if "mpi" in launchers.enabled(self.distribution):
            return "/opt/ml/model"
        if self._session.local_mode:
            return "/opt/ml/shared/model"  # like the S3 folder, one that all hosts see
        return self._job_output("model") if self._current_job_name else None

    @classmethod
    def _prepare_init_params_from_job_description(
        cls, job_details: Mapping[str, Any], model_channel_name: str | None = None
    ) -> dict[str, Any]:
        options = super()._prepare_init_params_from_job_description(job_details, model_channel_name)
        model_dir = options["hyperparameters"].pop("model_dir", False)
        # A folder named after the job is that job's own: the next launch gets a new one.
        is_derived = str(model_dir).endswith(f"/{job_details['TrainingJobName']}/model")
        return options | {"model_dir": None if is_derived else model_dir}
