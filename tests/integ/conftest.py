import re
import subprocess
import sys
import time

import pytest


@pytest.fixture(scope="session")
def moto_server(tmp_path_factory):
    """The URL of a moto server on loopback, for `AWS_ENDPOINT_URL`. Its state is shared."""
    log = tmp_path_factory.mktemp("moto") / "log"
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", "0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"moto_server did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield found[1]
        finally:
            server.kill()
