"""scikit-learn on SageMaker."""

from typing import TYPE_CHECKING

from estimators._util.lazy import lazy_exports
from estimators.sklearn.estimator import SKLearn

if TYPE_CHECKING:
    from estimators.sklearn.model import SKLearnModel, SKLearnPredictor

__all__ = ["SKLearn", "SKLearnModel", "SKLearnPredictor"]

__getattr__ = lazy_exports(__name__, dict.fromkeys(__all__[1:], "model"))
