"""What the follower tells its observers. Secrets are already masked in all of it."""

from typing import NamedTuple

from estimators._core.kinds import Description


class Line(NamedTuple):
    """One log event. Neither form of its text holds a control sequence."""

    host: str
    timestamp: int  # milliseconds since the epoch
    text: str | None  # as a terminal would have left it; None if it only moved the cursor
    raw: str  # all of it, with control characters spelled as CloudWatch does: #015


class Tick(NamedTuple):
    """The end of one poll."""

    elapsed: float  # seconds since following began
    reading: bool  # whether the logs could be read, so that no lines means a silent job


class Observer:
    """A view or a guard. Override what you need; an error raised here ends the following."""

    #: Logs are read only if some observer wants them.
    wants_lines = False

    def on_description(self, description: Description) -> None:
        """The job was described, whether or not anything changed."""

    def on_line(self, line: Line) -> None:
        """A host wrote something."""

    def on_notice(self, message: str) -> None:
        """The follower has something to tell the user, such as that AWS does not answer."""

    def on_tick(self, tick: Tick) -> None:
        """A poll is over."""

    def on_end(self, description: Description) -> None:
        """The job has ended and its last line was delivered."""

    def on_close(self) -> None:
        """Following is over, for whatever reason. Always the last call."""
