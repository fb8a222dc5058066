"""Time, as one object that a test can replace."""

import time


class Clock:
    def monotonic(self) -> float:
        """For durations. It stands still while a laptop sleeps, so that is no outage."""
        return time.monotonic()

    def time(self) -> float:
        """For comparing with the times in a description."""
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
