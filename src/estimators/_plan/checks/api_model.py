"""What SageMaker's API takes, by the newest model of it that is at hand.

People cannot always upgrade botocore: s3fs and SageMaker Studio pin it. So the package carries a
record of the request shapes, which scripts/refresh_api_model.py writes, and prefers it to an older
botocore's own model.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from estimators._plan.checks.shapes import Violation, violations
from estimators._util.versions import release

RECORD = Path(__file__).with_name("data") / "sagemaker.json"


class ApiModel:
    """`installed` is the installed botocore's `ServiceModel`."""

    def __init__(self, installed: Any) -> None:
        import botocore

        self._installed = installed
        self._newest = _record_newer_than(botocore.__version__) or installed

    def shape_for(self, name: str) -> Any:
        return self._newest.shape_for(name)

    def violations(self, operation: str, request: Mapping[str, Any]) -> Iterator[Violation]:
        """Yield what the API refuses, and then what only the installed botocore objects to."""
        found = list(violations(request, self._newest.operation_model(operation).input_shape))
        yield from found
        if self._newest is self._installed:
            return
        known = set(map(_place, found))
        for old in violations(request, self._installed.operation_model(operation).input_shape):
            if _place(old) not in known:
                yield old._replace(is_outdated=True)


def _place(violation: Violation) -> tuple[object, ...]:
    return violation.path, violation.value if violation.kind == "unknown" else None


@cache
def _record_newer_than(version: str) -> Any:
    from botocore.model import ServiceModel

    record = json.loads(RECORD.read_bytes())
    is_newer = (release(version) or ()) < (release(record["botocore"]) or ())
    return ServiceModel(record, service_name="sagemaker") if is_newer else None
