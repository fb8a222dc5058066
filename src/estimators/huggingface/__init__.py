"""Hugging Face on SageMaker."""

from estimators.huggingface.estimator import HuggingFace

__all__ = ["HuggingFace"]
