"""TensorFlow on SageMaker."""

from typing import TYPE_CHECKING

from estimators._util.lazy import lazy_exports
from estimators.tensorflow.estimator import TensorFlow

if TYPE_CHECKING:
    from estimators.tensorflow.model import TensorFlowModel, TensorFlowPredictor

__all__ = ["TensorFlow", "TensorFlowModel", "TensorFlowPredictor"]

__getattr__ = lazy_exports(__name__, dict.fromkeys(__all__[1:], "model"))
