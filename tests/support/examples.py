"""Run the projects in examples/ as their users do."""

import re
import runpy
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from estimators.estimator import Estimator

EXAMPLES = Path(__file__).parents[2] / "examples"
TRAINING_ROWS = 6000

#: Gives a test `hosts`, with and without a private /opt/ml and host names.
on_each_cluster = pytest.mark.parametrize(
    ("hosts", "namespaces"),
    [(1, True), (2, True), (2, False)],
    ids=["one-host", "two-hosts", "two-hosts-without-namespaces"],
)


@dataclass
class Run:
    output: str
    metrics: dict[str, float]
    #: The unpacked model archive.
    model: Path

    def assert_hosts_share_the_rows_and_agree(self, count):
        reports = re.findall(r"(algo-\d+) trained on (\d+) rows and holds model (\w+)", self.output)
        shares = {host: int(rows) for host, rows, _ in reports}
        assert shares == {f"algo-{n + 1}": TRAINING_ROWS // count for n in range(count)}
        assert len({digest for _, _, digest in reports}) == 1


def launcher(name):
    """Return the names that an example's launch.py defines."""
    return runpy.run_path(str(EXAMPLES / name / "launch.py"))


def write_data(folder, seed=0):
    runpy.run_path(str(EXAMPLES / "make_data.py"))["write"](folder, seed)
    return folder


def python(*arguments, **options):
    """Run Python to a successful end, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def launch(name, folder, *flags):
    """Run an example's launch.py on new data in `folder`."""
    data = write_data(folder / "data")
    output = python(EXAMPLES / name / "launch.py", "--data", f"file://{data}", *flags)
    archive = Path(output.splitlines()[-1].removeprefix("file://"))
    with tarfile.open(archive) as tar:
        tar.extractall(folder / "model", filter="data")
    job = Estimator.attach(archive.parents[1].name).latest_training_job.describe()
    metrics = {metric["MetricName"]: metric["Value"] for metric in job["FinalMetricDataList"]}
    return Run(output, metrics, folder / "model")


def accuracy(folder, prediction):
    """Score code that turns the array `x` into `scores`, on rows that no job has seen.

    It runs in a process of its own, because PyTorch and TensorFlow can crash when they share one.
    """
    rows = write_data(folder / "unseen", seed=1) / "validation" / "part-0.csv"
    program = [
        "import numpy",
        f"rows = numpy.loadtxt({str(rows)!r}, delimiter=',', dtype='float32')",
        "x = rows[:, 1:]",
        *prediction,
        "print((numpy.argmax(scores, 1) == rows[:, 0]).mean())",
    ]
    return float(python("-c", "\n".join(program)).splitlines()[-1])
