"""The MXNet estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from estimators._spec.options import DeepLearningOptions
from estimators.estimator import Framework
from estimators.estimator._settings import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["MXNet"]


@takes(
    DeepLearningOptions,
    "entry_point framework_version py_version source_dir hyperparameters image_uri distribution",
)
class MXNet(Framework):
    """Run an MXNet script. docs/options.md describes the options."""

    _framework_name = "mxnet"
    _metrics_since = (1, 6)
    _ignored_old_names = ()

    def __init__(self, *args: Any, **options: Unpack[DeepLearningOptions]) -> None:
        super().__init__(**MXNet._by_name(args, options))

    def _launcher_settings(self) -> dict[str, Any]:
        settings = super()._launcher_settings()
        # v2 sends MXNet no empty MPI options unless it sends a process count too.
        if self.MPI_NUM_PROCESSES_PER_HOST not in settings:
            return {key: value for key, value in settings.items() if value != ""}
        return settings
