"""The metric values in a log line, NaN and infinity included."""

import re
from collections.abc import Iterable

from estimators._core.kinds import Description
from estimators._core.metrics import Definitions, MetricReader

_NOT_FINITE = re.compile(r"(?<![A-Za-z0-9_])[-+]?(?:nan|inf(?:inity)?)(?![A-Za-z0-9_])", re.I)
_NUMBER = (
    r"""['"]?(?:\s{0,20}[=:]\s{0,20}| {1,20})(?:tensor\()?"""
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
)
# "best_loss=inf" is how many scripts start, and "--max-loss inf" is a setting.
_ANY_LOSS = re.compile(
    r"(?<![\w/:-])(?<!best )(?<!best val )(?<!best validation )"
    r"(?!min|max|-|[\w/:-]*best)[\w/:-]*loss" + _NUMBER,
    re.I,
)
#: The toolkit echoes the hyperparameters, and "epoch": 30 among them is no reading.
_ECHO = re.compile(r'SM_\w+=|\s*"[\w-]+": [^\s,]+,?$')


class Readings:
    """Reads the job's metric definitions, and as `name=value` any of `names` that they lack.

    With `any_loss`, whatever the log calls a loss is reported too once it is not finite.
    """

    def __init__(
        self, names: Iterable[str] = (), *, any_loss: bool = False, own: Definitions = ()
    ) -> None:
        self._own = own
        self._by_name = {n: re.compile(rf"(?<![\w-]){re.escape(n)}{_NUMBER}", re.I) for n in names}
        self._any_loss = any_loss
        self._defined, self._undefined = MetricReader({}), MetricReader({})

    def on_description(self, description: Description) -> None:
        """AWS may add definitions after the job has begun."""
        self._defined = MetricReader(description, self._own)
        defined = dict(self._defined.patterns)
        self._undefined.patterns = [p for p in self._by_name.items() if p[0] not in defined]

    def read(self, text: str) -> Iterable[tuple[str, float]]:
        readers = [self._defined]
        if self._undefined.patterns and not _ECHO.match(text):
            readers.append(self._undefined)
        patterns = [pattern for reader in readers for pattern in reader.patterns]
        if not (patterns or self._any_loss):
            return ()
        found = {name: value for reader in readers for name, value in reader.read(text).items()}
        lower = text.lower()
        if ("nan" in lower or "inf" in lower) and _NOT_FINITE.search(text):
            # The usual regex, ([0-9.]+), cannot match "nan". So try it on a number in its place.
            for number in ("1.0", "1", "1.0e-01"):
                stand_in, values = _with_stand_ins(text, number)
                matches = [(name, pattern.search(stand_in)) for name, pattern in patterns]
                if self._any_loss and not _ECHO.match(text):
                    matches += [("the loss", match) for match in _ANY_LOSS.finditer(stand_in)]
                found |= {n: values[m.start(1)] for n, m in matches if m and m.start(1) in values}
        return found.items()


def _with_stand_ins(text: str, number: str) -> tuple[str, dict[int, float]]:
    """Return the text with `number` for each NaN or infinity, and what stood at each place."""
    values, shift = {}, 0
    for word in _NOT_FINITE.finditer(text):
        values[word.start() + shift] = float(word[0])
        shift += len(number) - len(word[0])
    return _NOT_FINITE.sub(number, text), values
