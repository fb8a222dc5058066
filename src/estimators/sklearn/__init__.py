"""scikit-learn on SageMaker."""

from estimators.sklearn.estimator import SKLearn

__all__ = ["SKLearn"]
