"""Cut a log line into its frames: each state of a progress bar, and the text printed around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from estimators._core.metrics import as_logged
from estimators._run.follow.text import render
from estimators._util.tracebacks import RANK

#: A carriage return or a move up, or the end of tqdm's bar, after which a print may follow.
_CUT = re.compile(r"(#015|#033\[\d*[AFG]|\d(?:it/s|s/it)\]|\d(?:it/s|s/it), [^\]#]{0,500}\])")
_BAR = re.compile(r"%\||\d(?:it/s|s/it)\b|\d/\d+ (?:\[[=>.]{5}|━)|━ \d+/\d| - ETA: ")
_COUNTER = re.compile(r"(?<![\w/.])(\d{1,12}) ?/ ?(\d{1,12})(?![\w/.])")
_EPOCH = re.compile(r"(?<![\w/-])epoch[\s'\"=:#\[]{0,5}(\d{1,9}(?:\.\d+)?)", re.I)
_STEP = re.compile(
    r"(?<![\w/-])(?:global_step|step|batch|iter|iteration)[\s'\"=:#\[]{0,5}(\d{1,12})"
    r"|\[ *(\d{1,12}) ?/ ?\d+[ \]]|^\[\d+, +(\d{1,12})\]",
    re.I,
)
#: A bar that counts epochs has no number after the word.
_OVER_EPOCHS = re.compile(r"\bepochs?\b", re.I)
ROUND = re.compile(r"\[(\d{1,9})\]\s+(?=\w+-[\w@.-]+:[-\dni])")
TRAINER_DICT = re.compile(r"""\{['"](?:\w+_)?(?:loss|runtime)['"]: """)


class Frame(NamedTuple):
    rank: str  # the launcher's prefix, if there is one
    logged: str  # as CloudWatch holds it
    text: str  # as a terminal shows it
    is_bar: bool  # whether it may be drawn again
    may_be_rest: bool = False  # whether it begins its line, and is drawn over within it

    @property
    def counter(self) -> tuple[int, int] | None:
        """How far a bar has come, and how far it goes."""
        found = _COUNTER.search(self.text) if self.is_bar else None
        done, total = map(int, found.groups()) if found else (0, 0)
        return (done, total) if done <= total > 0 else None

    @property
    def epoch(self) -> float | None:
        """The epoch or boosting round that it names."""
        if found := _EPOCH.search(self.text) or ROUND.search(self.text):
            return float(found[1])
        counter = self.counter
        return counter[0] if counter and _OVER_EPOCHS.search(self.text) else None

    @property
    def step(self) -> int | None:
        found = None if self.is_bar else _STEP.search(self.text)
        return int(found[found.lastindex or 0]) if found else None


def frames(line: str) -> Iterator[Frame]:
    for row in as_logged(line).split("\n"):
        found = RANK.match(row)
        rank = found[0].strip(": ") if found else ""
        if "#0" not in row and "/" not in row and "━" not in row:  # most lines, and quickly
            yield Frame(rank, row, row[found.end() :] if found else row, "%|" in row)
            continue
        parts = _CUT.split(row)
        pieces = [text + cut for text, cut in zip(parts[::2], [*parts[1::2], ""], strict=True)]
        texts = [render(RANK.sub("", piece) if rank else piece) for piece in pieces]
        for index, (piece, text) in enumerate(zip(pieces, texts, strict=True)):
            if text.strip():
                may_be_rest = not index and piece.endswith("#015")
                yield Frame(rank, piece, text, _is_bar(pieces, texts, index), may_be_rest)


def _is_bar(pieces: list[str], texts: list[str], index: int) -> bool:
    if _BAR.search(texts[index]):
        return True
    if TRAINER_DICT.search(texts[index]):
        return False
    # One carriage return at the very end is how Windows ends a line.
    is_overdrawn = pieces[index].endswith("#015") and (index > 0 or any(pieces[index + 1 :]))
    follows_return = index > 0 and pieces[index - 1].endswith("#015")
    # tqdm.write() blanks the bar, and prints in its place.
    follows_blank = index > 0 and pieces[index - 1].startswith(" ") and not texts[index - 1].strip()
    return is_overdrawn or (follows_return and not follows_blank) or "#010#010" in pieces[index]
