"""Instances of one type in a cluster of several types."""

from dataclasses import dataclass
from typing import Any

__all__ = ["InstanceGroup"]


@dataclass(eq=False)
class InstanceGroup:
    """A named group of instances, for an estimator's `instance_groups`."""

    instance_group_name: str | None = None
    instance_type: str | None = None
    instance_count: int | None = None

    def _to_request_dict(self) -> dict[str, Any]:
        return {
            "InstanceGroupName": self.instance_group_name,
            "InstanceType": self.instance_type,
            "InstanceCount": self.instance_count,
        }
