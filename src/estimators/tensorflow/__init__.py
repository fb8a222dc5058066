"""TensorFlow on SageMaker."""

from estimators.tensorflow.estimator import TensorFlow

__all__ = ["TensorFlow"]
