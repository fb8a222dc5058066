"""Run the hosts' commands together, and keep their output pipes empty."""

import json
import os
import selectors
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from estimators._backends.local.log import LogWriter, Stream
from estimators._core.sandbox.spawn import python_running

_WAIT_SECONDS = 0.1


class Process:
    """One command under its `host_init`."""

    def __init__(self, order: Mapping[str, Any], log: LogWriter) -> None:
        self.host: str = order["host"]
        self.output, self.errors = Stream(log, self.host), Stream(log, self.host)
        pipe = subprocess.PIPE
        command = python_running("estimators._core.sandbox.host_init", "main", bare=True)
        self.host_init: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self.tell(json.dumps(order).encode() + b"\n")

    def tell(self, data: bytes) -> None:
        with suppress(OSError, ValueError):  # it has ended
            self.host_init.stdin.write(data)
            self.host_init.stdin.flush()


class Processes:
    def __init__(self, orders: list[dict[str, Any]], log: LogWriter, grace: float) -> None:
        self._selector = selectors.DefaultSelector()
        self._running = [Process({**order, "grace": grace}, log) for order in orders]
        #: The first to end with an error.
        self.failed: Process | None = None
        for process in self._running:
            for pipe, stream in (
                (process.host_init.stdout, process.output),
                (process.host_init.stderr, process.errors),
            ):
                self._selector.register(pipe, selectors.EVENT_READ, (process, stream))

    def pump(self) -> bool:
        """Move output to the log for a moment. Return whether anything still runs."""
        for key, _ in self._selector.select(_WAIT_SECONDS):
            data = os.read(key.fd, 1 << 16)
            key.data[1].feed(data)
            if not data:
                self._selector.unregister(key.fd)
        open_pipes = [key.data for key in self._selector.get_map().values()]
        for _, stream in open_pipes:
            stream.tick()
        # `host_init` holds its pipes until it exits, which is after all that it started.
        for process in [p for p in self._running if all(p is not q for q, _ in open_pipes)]:
            self._running.remove(process)
            if process.host_init.wait() and not self.failed:
                self.failed = process
        return bool(self._running)

    def stop(self) -> None:
        """Send SIGTERM, and SIGKILL after the grace period."""
        for process in self._running:
            process.tell(b"stop")

    def kill(self) -> None:
        for process in self._running:
            with suppress(OSError):
                process.host_init.stdin.close()
