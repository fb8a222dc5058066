"""Follow a job to its end, and tell observers what happens. One loop serves every back end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from estimators._run.follow import outcome
from estimators._run.follow.events import Description, Observer, Tick
from estimators._run.follow.feed import FAILURES_BEFORE_NOTICE, LogFeed
from estimators._run.follow.text import Cleaner
from estimators._run.views.summary import duration
from estimators._util.aws_errors import is_denied, reworded
from estimators._util.clock import Clock
from estimators._util.retry import Outage, is_from_aws, is_transient
from estimators._util.secrets import masked, secrets_of
from estimators.exceptions import AWSError, NoJobError, UnexpectedStatusException

if TYPE_CHECKING:
    from estimators._backends.protocol import LogReader

GIVE_UP_SECONDS = 15 * 60
DENIED_SECONDS = 300  # a policy that depends on the new job's tags takes a while to apply
LATE_POLLS = 12
FINAL_READ_TRIES = 20  # 16 minutes at the default poll
TRIES_WITHOUT_WAIT = 5


class Followable(Protocol):
    """The part of a `Backend` that following needs."""

    @property
    def poll_seconds(self) -> float: ...

    def describe(self, name: str) -> dict[str, Any]: ...

    def log_reader(self, name: str) -> LogReader: ...


class ResumeHints(NamedTuple):
    """What a user can type to get back to a job: for each purpose, one way or several."""

    follow: Sequence[str]
    stop: Sequence[str]
    read: Sequence[str]

    @classmethod
    def to_training_job(cls, name: str) -> ResumeHints:
        attach = f'Estimator.attach("{name}")'
        return cls(
            (f"estimators logs -f {name}", f"{attach}.logs()"),
            (f"estimators stop {name}", f"{attach}.latest_training_job.stop()"),
            (f"estimators logs {name}", f"{attach}.logs()"),
        )


def _offer(label: str, ways: Sequence[str]) -> str:
    return f"  {label} " + f"\n{'or':>{len(label) + 1}}  ".join(ways)


class Follower:
    """The loop behind `follow`. It runs once.

    `conclude` gets an ended job's description after its last line, and returns members to add to
    it for `outcome` and the observers.
    """

    def __init__(
        self,
        backend: Followable,
        name: str,
        observers: Sequence[Observer],
        *,
        poll_seconds: float | None = None,
        clock: Clock | None = None,
        conclude: Callable[[Description], dict[str, Any]] = lambda description: {},
        ways: ResumeHints | None = None,
    ) -> None:
        self._conclude = conclude
        self._concluded: dict[str, Any] = {}
        self._backend = backend
        self._name = name
        self._observers = list(observers)
        self._readers = [observer for observer in observers if observer.wants_lines]
        self._poll = backend.poll_seconds if poll_seconds is None else poll_seconds
        self._clock = clock or Clock()
        self._feed = LogFeed(lambda: backend.log_reader(name), self.notice, self._clock, self._poll)
        self._feed.closed = not self._readers
        self._cleaner = Cleaner()
        self._description: dict[str, Any] = {}
        self._ways = ways or ResumeHints.to_training_job(name)
        self._began = self._clock.monotonic()
        self._timeout: float | None = None

    def run(
        self, *, wait: bool = True, strict: bool = False, timeout: float | None = None
    ) -> dict[str, Any]:
        self._began, self._timeout = self._clock.monotonic(), timeout
        with ExitStack() as closing:
            for observer in self._observers:
                closing.callback(observer.on_close)
            try:
                self._watch(wait)
            except KeyboardInterrupt:
                self.notice(self._parting_words())
                raise
        if wait:
            message = self._cleaner.text(outcome.report(self._name, self._concluded))
            if error := outcome.error_for(message, self._concluded, strict=strict):
                raise error
        return self._description

    def _watch(self, wait: bool) -> None:
        self._describe(wait)
        if wait and not outcome.has_ended(self._description):
            while not outcome.has_ended(self._description):
                self._read()
                self._sleep_unless_timed_out(self._poll)
                self._describe(wait)
            self._read_late_lines()
        self._read_the_rest(FINAL_READ_TRIES if wait else TRIES_WITHOUT_WAIT)
        if outcome.has_ended(self._description):
            self._concluded = masked(self._description)
            self._concluded |= self._conclude(self._concluded)
            for observer in self._observers:
                observer.on_end(self._concluded)

    def _describe(self, wait: bool) -> None:
        outage = Outage(self._clock, self._poll)
        while True:
            try:
                self._description = self._backend.describe(self._name)
                break
            except NoJobError:
                raise
            except Exception as error:
                outage.failed()
                self._bear_with(error, outage, wait)
            self._tick(reading=False)
            self._sleep_unless_timed_out(outage.delay)
        self._cleaner.learn(secrets_of(self._description))
        if outage.failures >= FAILURES_BEFORE_NOTICE:
            self.notice(f"In touch with job {self._name} again.")
        for observer in self._observers:
            observer.on_description(masked(self._description))

    def _bear_with(self, error: Exception, outage: Outage, wait: bool) -> None:
        """Return if describing is worth another try, and raise if not."""
        if is_denied(error):
            hopeful = self._elapsed() < DENIED_SECONDS
        elif is_transient(error, worked_before=bool(self._description)):
            hopeful = outage.seconds < GIVE_UP_SECONDS
        elif isinstance(error, AWSError) or is_from_aws(error):
            hopeful = False
        else:
            raise error
        if not hopeful or (not wait and outage.failures >= TRIES_WITHOUT_WAIT):
            tried = f" after trying for {duration(outage.seconds)}" if outage.failures > 1 else ""
            message = self._cleaner.text(
                f"Gave up following job {self._name}{tried}. {error}\n"
                f"The job was not stopped.\n{self._ways_on()}"
            )
            if not isinstance(error, AWSError):
                raise reworded(error, message, AWSError) from None
            error.args = (message,)  # it already has botocore's class and response
            raise error from None
        if outage.failures == FAILURES_BEFORE_NOTICE:
            self.notice(f"Job {self._name} cannot be described for now; still trying. {error}")

    def _read(self, *, final: bool = False) -> None:
        for logged in self._feed.read(final=final):
            line = self._cleaner.line(logged)
            for observer in self._readers:
                observer.on_line(line)
        self._tick(reading=self._feed.healthy)

    def _read_late_lines(self) -> None:
        """Keep reading while the last lines, often the traceback, may be on their way."""
        now = self._clock.time()
        ended = min(outcome.output_ended_at(self._description) or now, now)
        for _ in range(LATE_POLLS):
            left = ended + self._feed.lateness - self._clock.time()
            if left <= 0 or not self._feed.lateness or self._time_left() <= 0:
                return
            self._read()
            self._clock.sleep(min(self._poll, left))

    def _read_the_rest(self, tries: int) -> None:
        self._read(final=True)
        while not self._feed.healthy and not self._feed.closed:
            if self._feed.outage.failures >= tries or self._time_left() <= 0:
                # How the job ended is known, and matters more than its output.
                self.notice(f"Some log lines may be missing. Try {self._ways.read[-1]} later.")
                return
            self._clock.sleep(self._feed.outage.delay)
            self._read(final=True)

    def _sleep_unless_timed_out(self, seconds: float) -> None:
        left = self._time_left()
        if left <= 0:
            raise UnexpectedStatusException(
                f"Timed out after {duration(self._elapsed())}. {self._parting_words()}",
                ["Completed", "Stopped"],
                outcome.status_of(self._description) or "Unknown",
            )
        self._clock.sleep(min(seconds, left))

    def _parting_words(self) -> str:
        if outcome.has_ended(self._description):
            verdict = self._cleaner.text(outcome.verdict(self._name, self._description))
            return f"{verdict}\n{_offer('Read its logs:', self._ways.read)}"
        return f"Job {self._name} is still running.\n{self._ways_on()}"

    def _ways_on(self) -> str:
        return f"{_offer('Follow it:', self._ways.follow)}\n{_offer('Stop it:  ', self._ways.stop)}"

    def notice(self, message: str) -> None:
        for observer in self._observers:
            observer.on_notice(self._cleaner.text(message))

    def _tick(self, *, reading: bool) -> None:
        for observer in self._observers:
            observer.on_tick(Tick(self._elapsed(), reading))

    def _elapsed(self) -> float:
        return self._clock.monotonic() - self._began

    def _time_left(self) -> float:
        return float("inf") if self._timeout is None else self._timeout - self._elapsed()
