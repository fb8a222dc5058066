"""`ServerlessInferenceConfig`."""

from dataclasses import dataclass
from typing import Any

from estimators._util.mappings import without_none

__all__ = ["ServerlessInferenceConfig"]


@dataclass
class ServerlessInferenceConfig:
    """Give this to `deploy` in place of an instance type and count.

    Args:
        memory_size_in_mb: 1024 to 6144, in steps of 1024.
        max_concurrency: How many requests are served at once.
        provisioned_concurrency: How many of those are kept warm, and billed while idle.
    """

    memory_size_in_mb: int = 2048
    max_concurrency: int = 5
    provisioned_concurrency: int | None = None

    def _to_request_dict(self) -> dict[str, Any]:
        return without_none(
            MemorySizeInMB=self.memory_size_in_mb,
            MaxConcurrency=self.max_concurrency,
            ProvisionedConcurrency=self.provisioned_concurrency,
        )
