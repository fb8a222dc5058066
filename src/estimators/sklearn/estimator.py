"""The scikit-learn estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from estimators._plan.options import ClassicOptions
from estimators.estimator._classic import ClassicFramework
from estimators.estimator._options import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["SKLearn"]


@takes(
    ClassicOptions,
    """entry_point framework_version py_version source_dir hyperparameters image_uri
    image_uri_region""",
)
class SKLearn(ClassicFramework):
    """Run a scikit-learn script on one instance. docs/options.md describes the options."""

    _framework_name = "sklearn"

    def __init__(self, *args: Any, **options: Unpack[ClassicOptions]) -> None:
        super().__init__(**SKLearn._by_name(args, options))

    def _model_class(self) -> tuple[Any, dict[str, Any]]:
        from estimators.sklearn.model import SKLearnModel

        return SKLearnModel, {"enable_network_isolation": self.enable_network_isolation()}
