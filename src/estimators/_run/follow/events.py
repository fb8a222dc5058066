"""What the follower tells its observers. Secrets are already masked in all of it."""

from typing import Literal, NamedTuple

from estimators._core.kinds import Description


class Line(NamedTuple):
    """One log event. Neither form of its text holds a control sequence."""

    host: str
    timestamp: int  # milliseconds since the epoch
    text: str | None  # as a terminal would have left it; None if it only moved the cursor
    raw: str  # all of it, with control characters spelled as CloudWatch does: #015
    stream: str = ""  # a host that is started again writes to a new one


#: Read by a definition, by a guard's name for it, with no help, or as whatever is called a loss.
Origin = Literal["defined", "named", "automatic", "loss"]


class Reading(NamedTuple):
    """One value of a metric. A bar gives one for each change, and one more as each pass ends."""

    host: str
    rank: str  # the launcher's prefix, if there is one
    name: str
    value: float
    origin: Origin
    wording: str  # the words before it, which tell one print in the script from another
    epoch: float | None  # the last that its process named
    step: int | None  # likewise, within that epoch
    is_placed: bool  # whether its own line names the epoch or the step
    is_settled: bool  # false while a bar may draw over it, and for an attempt that was cut off
    is_new: bool = True  # false if it was told before it was settled
    may_be_stale: bool = False


class Tick(NamedTuple):
    """The end of one poll."""

    elapsed: float  # seconds since following began
    reading: bool  # whether the logs could be read, so that no lines means a silent job
    behind: float = 0.0  # for how many past seconds some host's lines may still be unread


class Observer:
    """A view or a guard. Override what you need; an error raised here ends the following."""

    #: Logs are read only if some observer wants them.
    wants_lines = False

    def on_description(self, description: Description) -> None:
        """The job was described, whether or not anything changed."""

    def on_line(self, line: Line) -> None:
        """A host wrote something."""

    def on_reading(self, reading: Reading) -> None:
        """A line held a metric."""

    def on_restart(self) -> None:
        """The script starts again, and may repeat epochs."""

    def on_notice(self, message: str) -> None:
        """The follower has something to tell the user, such as that AWS does not answer."""

    def on_tick(self, tick: Tick) -> None:
        """A poll is over."""

    def on_end(self, description: Description) -> None:
        """The job has ended and its last line was delivered."""

    def on_close(self) -> None:
        """Following is over, for whatever reason. Always the last call."""
