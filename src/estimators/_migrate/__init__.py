"""`estimators migrate`: move scripts and notebooks from `sagemaker` to this package."""
