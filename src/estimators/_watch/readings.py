"""The metric values in a log line, NaN and infinity included."""

import re
from collections.abc import Iterable, Iterator

from estimators._spec.metrics import MetricReader
from estimators._watch.events import Description

_NOT_FINITE = re.compile(r"(?<![A-Za-z0-9_])[-+]?(?:nan|inf(?:inity)?)(?![A-Za-z0-9_])", re.I)
_NUMBER = r"""['"]?\s*[=: ]\s*(?:tensor\()?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
# "best_loss=inf" is how many scripts start.
ANY_LOSS = re.compile(r"(?<![\w/:-])(?<!best )(?!best|min)[\w/:-]*loss" + _NUMBER, re.I)


class Readings:
    """Reads the job's metric definitions, and as `name=value` any of `names` that they lack."""

    def __init__(self, description: Description, names: Iterable[str] = ()) -> None:
        self._reader = MetricReader(description)
        for name in set(names) - {name for name, _ in self._reader.patterns}:
            self.add(name, re.compile(rf"(?<![\w-]){re.escape(name)}{_NUMBER}", re.I))

    def add(self, name: str, pattern: re.Pattern[str]) -> None:
        self._reader.patterns.append((name, pattern))

    def read(self, text: str) -> Iterator[tuple[str, float]]:
        if not self._reader.patterns:
            return
        found = dict(self._reader.read(text))
        lower = text.lower()
        if "nan" in lower or "inf" in lower:
            found |= self._not_finite(text)
        yield from found.items()

    def _not_finite(self, text: str) -> dict[str, float]:
        """The usual regex, ([0-9.]+), cannot match "nan". So try it on a number in its place."""
        found = {}
        for word in list(_NOT_FINITE.finditer(text))[:20]:
            for number in ("1.0", "1", "1.0e-01"):
                stand_in = text[: word.start()] + number + text[word.end() :]
                for name, pattern in self._reader.patterns:
                    if any(m.start(1) == word.start() for m in pattern.finditer(stand_in)):
                        found[name] = float(word[0])
        return found
