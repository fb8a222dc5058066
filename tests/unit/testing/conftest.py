from estimators.testing import sagemaker_mock  # noqa: F401
