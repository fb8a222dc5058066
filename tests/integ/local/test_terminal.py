"""The terminal view, on a real pseudo-terminal and read back through an emulator."""

import os
import select
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

import pyte
import pytest

from tests.support.local import PATIENCE_SECONDS

pty = pytest.importorskip("pty")

#: It goes on until the file `go` appears.
SCRIPT = r"""
import os, time
for n in range(1, 31):
    print(f"loss={1 / n:.3f}")
print("[bold red]markup[/] [/nope] :smile: " + os.environ["DB_PASSWORD"])
print("\x1b]0;title\x07\x1b[2Jcleared", flush=True)
while not os.path.exists(os.environ["GO"]):
    time.sleep(0.02)
"""
LAUNCH = """
import os, signal, sys
from estimators.pytorch import PyTorch
signal.signal(signal.SIGINT, signal.default_int_handler)
streams = sys.stdout, sys.stderr
try:
    PyTorch(
        "train.py", instance_type="local",
        metric_definitions=[{"Name": "[/]loss", "Regex": "loss=([0-9.]+)"}],
        environment={"DB_PASSWORD": "hunter22", "GO": os.path.abspath("go")},
    ).fit(job_name="j")
except KeyboardInterrupt:
    pass
assert (sys.stdout, sys.stderr) == streams
"""


class Terminal:
    def __init__(self, columns, term):
        Path("train.py").write_text(textwrap.dedent(SCRIPT))
        self.screen, self.received = pyte.Screen(columns, 70), b""
        self._stream = pyte.ByteStream(self.screen)
        self._end, other = pty.openpty()
        settings = {"TERM": term, "COLUMNS": str(columns), "LINES": "70", "PYTHONUTF8": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCH],
            **dict.fromkeys(("stdin", "stdout", "stderr"), other),
            env={**os.environ, **settings},
        )
        os.close(other)

    @property
    def rows(self):
        return [row.rstrip() for row in self.screen.display if row.strip()]

    def read(self):
        assert select.select([self._end], [], [], PATIENCE_SECONDS)[0], self.rows
        data = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            data = os.read(self._end, 1 << 16)
        self.received += data
        self._stream.feed(data)
        return data

    def until(self, condition):
        while not condition(self.rows):
            assert self.read(), self.rows
        return self.rows

    def finish(self):
        while self.read():
            pass
        assert self.process.wait() == 0, self.rows
        return self.rows

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._end)


@pytest.fixture
def terminal(request):
    def start(columns=100, term="xterm-256color"):
        started = Terminal(columns, term)
        request.addfinalizer(started.close)
        return started

    return start


def has_log_and_panel(rows):
    panel = "".join(rows[-4:])
    is_up_to_date = "│ Training" in panel and "0.033" in panel
    return "[algo-1] cleared" in rows and is_up_to_date and panel.endswith("╯")


@pytest.mark.parametrize("columns", [100, 40])
def test_the_log_scrolls_above_a_panel_that_leaves_no_trace(terminal, columns):
    shell = terminal(columns)
    top, _, curve, _ = shell.until(has_log_and_panel)[-4:]
    assert top.startswith("╭─ j ")
    assert not shell.screen.cursor.hidden  # so that no kind of end can leave it so
    assert curve.split()[1:3] == ["[/]loss", "0.033"]
    assert curve.split()[3].endswith("▁▁")
    assert curve.split()[3].startswith("█")

    Path("go").touch()
    rows = shell.finish()
    assert [row for row in rows if "loss=" in row] == [
        f"[algo-1] loss={1 / n:.3f}" for n in range(1, 31)
    ]
    assert "[algo-1][boldred]markup[/][/nope]:smile:***" in "".join(rows).replace(" ", "")
    assert "Job j completed." in rows
    assert not set("╭│╯") & set("".join(rows))
    assert shell.screen.title == ""


def test_ctrl_c_clears_the_panel_and_says_how_to_go_on(terminal):
    shell = terminal()
    shell.until(has_log_and_panel)
    shell.process.send_signal(signal.SIGINT)
    rows = shell.finish()
    assert rows[-5:-3] == ["Job j is still running.", "  Follow it: estimators logs -f j"]
    assert "╯" not in "".join(rows)


def test_a_dumb_terminal_gets_plain_text(terminal):
    Path("go").touch()
    shell = terminal(term="dumb")
    assert "Job j completed." in shell.finish()
    assert b"\x1b" not in shell.received
