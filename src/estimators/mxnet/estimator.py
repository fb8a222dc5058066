"""The MXNet estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from estimators._spec import distribution as launchers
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
        # MXNet's launchers know nothing of instance groups.
        settings = launchers.launcher_settings(self.distribution or {}, self.instance_type)
        settings.pop(launchers.GROUPS, None)
        if launchers.MPI_PROCESSES not in settings:  # v2 sends the options only with a count
            settings.pop(launchers.MPI_OPTIONS, None)
        return settings
