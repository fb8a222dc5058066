"""The Estimator API of the SageMaker Python SDK v2, launched through boto3."""

from typing import TYPE_CHECKING

from estimators._lazy import lazy_exports

if TYPE_CHECKING:
    from estimators.inputs import TrainingInput
    from estimators.local import LocalSession
    from estimators.session import Session, get_execution_role

__version__ = "0.1.0"
__all__ = ["LocalSession", "Session", "TrainingInput", "__version__", "get_execution_role"]

__getattr__ = lazy_exports(
    __name__,
    {
        "LocalSession": "local",
        "Session": "session",
        "TrainingInput": "inputs",
        "get_execution_role": "session",
    },
)
