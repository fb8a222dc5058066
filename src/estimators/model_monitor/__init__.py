"""Capture an endpoint's traffic. The monitors themselves are not built."""

from estimators.model_monitor.data_capture_config import DataCaptureConfig

__all__ = ["DataCaptureConfig"]
