"""The old names of TensorFlow's model and predictor."""

from estimators.tensorflow.model import TensorFlowModel, TensorFlowPredictor

__all__ = ["Model", "Predictor"]

Model = TensorFlowModel
Predictor = TensorFlowPredictor
