"""What a script finds around it, with namespaces and without."""

import os
import socket
from pathlib import Path

import pytest

from estimators.debugger import TensorBoardOutputConfig
from estimators.exceptions import EstimatorsWarning
from tests.support.local import archive, reports, write


def test_each_host_has_its_own_opt_ml_and_the_real_one_is_untouched(local, namespaces):
    def machine():
        hosts = Path("/etc/hosts").read_text()
        return sorted(os.listdir("/opt")), sorted(os.listdir("/etc")), hosts, socket.gethostname()

    before = machine()
    estimator = local(
        """
        open(f"/opt/ml/model/from-{HOST}", "x").close()
        report([socket.gethostname(), socket.gethostbyname("algo-2"), os.getcwd(), os.getuid(),
                os.listdir("/opt/ml/model"), sorted(os.listdir("/opt"))])
        """,
        instance_count=2,
    )
    estimator.fit()
    opt = sorted({*before[0], "ml"})
    assert reports(estimator) == [
        [host, "127.0.0.3", "/opt/ml/code", os.getuid(), [f"from-{host}"], opt]
        for host in ("algo-1", "algo-2")
    ]
    assert machine() == before


def test_hosts_reach_each_other_by_name(local, both_ways):
    estimator = local(
        """
        address = ("algo-1", int(os.environ["MASTER_PORT"]))
        if HOST == "algo-1":
            report(socket.create_server(address).accept()[0].recv(99).decode())
        else:
            while (peer := socket.socket()).connect_ex(address):
                time.sleep(0.02)
            peer.sendall(HOST.encode())
        """,
        instance_count=2,
    )
    estimator.fit()
    assert reports(estimator) == ["algo-2"]


def test_container_paths_in_settings_lead_to_the_hosts_folders(local, both_ways):
    estimator = local(
        "Path(sys.argv[2]).write_text('1'); Path(os.environ['OTHER']).write_text('2')",
        hyperparameters={"out": "/opt/ml/model/a"},
        environment={"OTHER": "/opt/ml/model/b"},
    )
    estimator.fit()
    assert archive(estimator.model_data) == {"a": "1", "b": "2"}


def test_without_namespaces_a_fixed_path_is_named_with_its_line(local, fallback):
    write({"src/paths.py": "# /opt/ml in a comment\nMODEL = '/opt/ml/model'\n"})
    with pytest.warns(EstimatorsWarning, match="LOC003") as caught:
        local("").fit()
    assert ["paths.py:2" in str(warning.message) for warning in caught] == [True]


def test_a_tensorboard_folder_that_cannot_be_made_is_named_with_its_line(local):
    write({"src/paths.py": "BOARD = '/no-such-top/board'\n"})
    board = TensorBoardOutputConfig("file://board", "/no-such-top/board")
    findings = local("", tensorboard_output_config=board).plan().findings
    assert [f.code for f in findings if "paths.py:1" in f.message] == ["LOC003"]


def test_own_variables_are_added_to_the_contracts(local, monkeypatch):
    write({"shared/mine.py": ""})
    monkeypatch.setenv("PYTHONPATH", "shared", prepend=os.pathsep)
    monkeypatch.setenv("SM_CHANNEL_STALE", "x")
    estimator = local(
        """
        import mine
        code, *others = os.environ["PYTHONPATH"].split(":")
        report([code == os.environ["PWD"], "/extra" in others, os.environ["AWS_REGION"],
                os.environ.get("SM_CHANNEL_STALE")])
        """,
        environment={"PYTHONPATH": "/extra", "AWS_REGION": "eu-west-1"},
    )
    estimator.fit()
    assert reports(estimator) == [[True, True, "eu-west-1", None]]
