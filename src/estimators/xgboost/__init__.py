"""XGBoost on SageMaker."""

from estimators.xgboost.estimator import XGBoost

__all__ = ["XGBoost"]
