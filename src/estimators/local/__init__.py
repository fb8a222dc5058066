"""Run jobs on this machine, with no Docker and no AWS account."""

from estimators.local.local_session import LocalSession

__all__ = ["LocalSession"]
