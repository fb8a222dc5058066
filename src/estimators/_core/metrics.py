"""Read metrics from log lines, as SageMaker does with a job's metric definitions."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from estimators._util.mappings import member_at


class MetricReader:
    """Takes a request or a description. A regex that Python cannot use reads nothing."""

    def __init__(self, job: Mapping[str, Any]) -> None:
        self.patterns: list[tuple[str, re.Pattern[str]]] = []
        for definition in member_at(job, "AlgorithmSpecification.MetricDefinitions") or ():
            with suppress(re.error):
                pattern = re.compile(definition["Regex"])
                if pattern.groups:
                    self.patterns.append((definition["Name"], pattern))

    def read(self, line: str) -> Iterator[tuple[str, float]]:
        """Yield each metric that the line reports, with its value."""
        for name, pattern in self.patterns:
            if match := pattern.search(line):
                try:
                    value = float(match[1])
                except (TypeError, ValueError):
                    continue
                yield name, value
