"""PyTorch on SageMaker."""

from estimators.pytorch.estimator import PyTorch

__all__ = ["PyTorch"]
