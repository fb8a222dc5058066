"""Boost trees on one host, or on several that each hold a share of the rows."""

import argparse
import hashlib
import json
import os
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import xgboost as xgb
from xgboost.tracker import RabitTracker


def read(channel: str) -> xgb.DMatrix:
    files = sorted(Path(os.environ[f"SM_CHANNEL_{channel.upper()}"]).glob("*.csv"))
    rows = np.concatenate([np.loadtxt(file, delimiter=",") for file in files])
    return xgb.DMatrix(rows[:, 1:], label=rows[:, 0])


def resolve(host: str) -> str:
    """Return a host's address. Its name may not resolve until it has started."""
    for _ in range(300):
        try:
            return socket.gethostbyname(host)
        except socket.gaierror:
            time.sleep(1)
    raise TimeoutError(f"{host} did not appear")


@contextmanager
def collective(host: str, hosts: list[str]) -> Iterator[None]:
    """Join the hosts, so that `xgb.train` builds one model from the rows of them all."""
    if len(hosts) == 1:
        yield
        return
    # A port per job: on one machine, the tracker cannot take a port that a job has just used.
    port = 20000 + zlib.crc32(os.environ["TRAINING_JOB_NAME"].encode()) % 10000
    address, tracker = resolve(hosts[0]), None
    if host == hosts[0]:
        tracker = RabitTracker(n_workers=len(hosts), host_ip=address, port=port, sortby="task")
        tracker.start()
    with xgb.collective.CommunicatorContext(
        dmlc_tracker_uri=address, dmlc_tracker_port=port, dmlc_task_id=host, dmlc_retry=10
    ):
        yield
    if tracker:
        tracker.wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--max-depth", type=int, default=8)
    args = parser.parse_args()
    host, hosts = os.environ["SM_CURRENT_HOST"], json.loads(os.environ["SM_HOSTS"])
    settings = {
        "objective": "multi:softprob",
        "num_class": 3,
        "max_depth": args.max_depth,
        "eval_metric": ["mlogloss", "merror"],
        "device": "cuda" if int(os.environ["SM_NUM_GPUS"]) else "cpu",
    }

    with collective(host, hosts):
        train, validation = read("train"), read("validation")
        model = xgb.train(settings, train, args.rounds, evals=[(validation, "validation")])

    digest = hashlib.sha256(model.save_raw()).hexdigest()[:12]
    print(f"{host} trained on {train.num_row()} rows and holds model {digest}")
    if host == hosts[0]:
        model.save_model(Path(os.environ["SM_MODEL_DIR"], "model.json"))


if __name__ == "__main__":
    main()
