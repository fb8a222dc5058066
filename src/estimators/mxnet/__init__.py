"""MXNet on SageMaker."""

from estimators.mxnet.estimator import MXNet

__all__ = ["MXNet"]
