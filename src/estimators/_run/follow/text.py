"""Make text from a job safe to print: progress bars settled, no control codes, no secrets."""

import re
from collections.abc import Iterable

from estimators._backends.protocol import LogLine
from estimators._run.follow.events import Line
from estimators._util.secrets import mask_text, spellings

# CloudWatch receives control characters as "#" and three octal digits, which people write too.
# So "Epoch #015", a code after a word and a space, is left alone, and so is one "#010".
_SPELLED = re.compile(r"#033(?=[\[\]()\\])|(?<![A-Za-z] )#01[125]")
_SPELLED_BACKSPACE = re.compile(r"(?<![A-Za-z] )#010")
_SPELLED_BELL = re.compile(r"(\x1b\][^\x1b]{0,2048}?)#007")
_CURSOR_UP = re.compile(r"\x1b\[\d*[AFG]")
_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and cursor movement
    r"|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)"  # titles, links, the clipboard
    r"|\x1b[ -/]*[0-~]"
)
# All but tab and newline. The last two ranges reorder the text around them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SUSPECT = re.compile(f"#0[13]|{_CONTROL.pattern}")


def render(text: str) -> str:
    """Return what a terminal would be left showing, without colours."""
    if not _SUSPECT.search(text):
        return text
    text = _SPELLED.sub(lambda match: chr(int(match[0][1:], 8)), text)
    if text.count("#010") > 1:
        text = _SPELLED_BACKSPACE.sub("\b", text)
    text = _SPELLED_BELL.sub("\\1\a", text)
    text = _SEQUENCE.sub("", _CURSOR_UP.sub("\r", text))
    return "\n".join(_last_frame(row) for row in text.split("\n"))


def _last_frame(row: str) -> str:
    for frame in reversed(row.split("\r")):
        shown = _CONTROL.sub("", _overstrike(frame)).rstrip()
        if shown:
            return shown
    return ""


def _overstrike(frame: str) -> str:
    if "\b" not in frame:
        return frame
    cells: list[str] = []
    column = 0
    for character in frame:
        if character == "\b":
            column = max(column - 1, 0)
        else:
            cells[column : column + 1] = character
            column += 1
    return "".join(cells)


def spell_out(text: str) -> str:
    """Return all of the text, with control characters made visible."""
    return _CONTROL.sub(lambda match: f"#{ord(match[0]):03o}", text)


class Cleaner:
    """Renders and masks text, given the secrets of one job."""

    def __init__(self) -> None:
        self._secrets: list[str] = []

    def learn(self, secrets: Iterable[str]) -> None:
        known = {*self._secrets, *spellings(secrets)}
        self._secrets = sorted(known, key=len, reverse=True)

    def text(self, text: str) -> str:
        return mask_text(render(mask_text(text, self._secrets)), self._secrets)

    def line(self, line: LogLine) -> Line:
        raw = mask_text(line.text.removesuffix("\n"), self._secrets)
        host = spell_out(line.host)
        if not _SUSPECT.search(raw):
            return Line(host, line.timestamp, raw, raw, line.stream)
        rendered = render(raw)
        text = mask_text(rendered, self._secrets)
        if text != rendered:
            raw = text  # colour codes had split a secret, so the raw text still holds it
        return Line(
            host, line.timestamp, text if text.strip() else None, spell_out(raw), line.stream
        )
