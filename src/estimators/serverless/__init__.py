"""Endpoints without instances."""

from estimators.serverless.serverless_inference_config import ServerlessInferenceConfig

__all__ = ["ServerlessInferenceConfig"]
