"""A trained model with the container that serves it."""

from estimators.model._framework import FrameworkModel
from estimators.model._model import Model

__all__ = ["FrameworkModel", "Model"]
