"""Jobs' metrics as pandas data frames."""

from estimators.analytics._training import TrainingJobAnalytics
from estimators.analytics._tuning import HyperparameterTuningJobAnalytics

__all__ = ["HyperparameterTuningJobAnalytics", "TrainingJobAnalytics"]
