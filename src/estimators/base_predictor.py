"""Another spelling of `estimators.predictor`."""

from estimators.predictor import Predictor, RealTimePredictor

__all__ = ["Predictor", "RealTimePredictor"]
