"""Jobs' metrics as pandas data frames."""

from estimators.analytics._training import TrainingJobAnalytics

__all__ = ["TrainingJobAnalytics"]
