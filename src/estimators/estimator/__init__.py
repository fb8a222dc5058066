"""The classes that all estimators are built on."""

from estimators.estimator._base import EstimatorBase
from estimators.estimator._framework import Framework
from estimators.estimator._generic import Estimator

__all__ = ["Estimator", "EstimatorBase", "Framework"]
