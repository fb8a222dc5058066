import json
import signal
import subprocess

from estimators._core.sandbox.spawn import python_running


def test_a_stop_that_arrives_together_with_the_order_is_obeyed(tmp_path):
    order = {"command": ["sleep", "600"], "folder": str(tmp_path), "environment": None}
    order |= {"grace": 1, "mounts": []}
    command = python_running("estimators._core.sandbox.host_init", "main", bare=True)
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as host_init:
        host_init.stdin.write(json.dumps(order).encode() + b"\nstop")
        assert host_init.wait(timeout=120) == 128 + signal.SIGTERM
