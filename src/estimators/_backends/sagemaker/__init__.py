"""The SageMaker back end."""
