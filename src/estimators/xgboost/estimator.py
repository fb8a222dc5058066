"""The XGBoost estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from estimators._plan.options import ClassicOptions
from estimators.estimator._classic import ClassicFramework
from estimators.estimator._options import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["XGBoost"]


@takes(
    ClassicOptions,
    """entry_point framework_version source_dir hyperparameters py_version image_uri
    image_uri_region""",
)
class XGBoost(ClassicFramework):
    """Run an XGBoost script, or without one the built-in algorithm. See docs/options.md."""

    _framework_name = "xgboost"

    def __init__(self, *args: Any, **options: Unpack[ClassicOptions]) -> None:
        super().__init__(**XGBoost._by_name(args, options))

    def hyperparameters(self) -> dict[str, Any]:
        """Return the hyperparameters: JSON for a script, plain text for the built-in algorithm."""
        return super().hyperparameters() if self.entry_point else dict(self._hyperparameters)

    def _model_class(self) -> tuple[Any, dict[str, Any]]:
        from estimators.xgboost.model import XGBoostModel

        return XGBoostModel, {}
