import io
import os
import sys
import tarfile
import time

import pytest

from estimators._plan.source.archive import write_archive
from estimators._plan.source.files import list_source
from estimators.exceptions import OptionError
from tests.support.launching import files_in, only_finding, pytorch, write


def packed(source=None):
    sink = io.BytesIO()
    write_archive(source or list_source("train.sh", "src", []), sink)
    return sink.getvalue()


@pytest.mark.parametrize("has_isal", [True, False])
def test_names_and_contents_survive(project, monkeypatch, has_isal):
    if not has_isal:
        monkeypatch.setitem(sys.modules, "isal", None)
    files = {"empty": b"", "block": b"x" * 512, "données/ü b.txt": b"1", "d" * 200 + "/a": b"\r\n"}
    write(project / "src", files)
    assert files.items() <= files_in(packed()).items()


def test_run_bits_and_empty_folders_survive_and_links_become_files(project):
    (project / "src" / "train.sh").chmod(0o700)
    (project / "src" / "train.py").chmod(0o600)
    (project / "src" / "out").mkdir()
    (project / "src" / "link.py").symlink_to("train.py")
    with tarfile.open(fileobj=io.BytesIO(packed())) as tar:
        modes = {member.name: (member.mode, member.isfile()) for member in tar}
    assert modes == {
        "link.py": (0o644, True),
        "out": (0o755, False),
        "train.py": (0o644, True),
        "train.sh": (0o755, True),
    }


def test_the_same_files_give_the_same_bytes(project):
    first = packed()
    os.utime("src/train.py", (1, 1))
    assert packed() == first


def test_a_crlf_shell_script_is_packed_with_lf_and_stays_as_it_is(project):
    write(project, {"src/train.sh": "echo a\r\n"})
    assert files_in(packed())["train.sh"] == b"echo a\n"
    assert (project / "src" / "train.sh").read_bytes() == b"echo a\r\n"
    assert "train.sh" in only_finding(pytorch(source_dir="src", entry_point="train.sh")).message


@pytest.mark.parametrize("name", ["train.py", "train.sh"])
def test_a_file_that_vanishes_after_the_plan_is_named(project, name):
    source = list_source("train.sh", "src", [])
    (project / "src" / name).unlink()
    with pytest.raises(OptionError, match=f"src/{name} changed"):
        packed(source)


def packed_during(project, change):
    """Pack a file of 3 MiB, and change it once its first MiB has been read."""
    path = project / "src" / "weights"
    path.write_bytes(b"a" * (3 << 20))
    os.utime(path, (1e9, 1e9))
    time.sleep(0.02)  # the clock of file times ticks this slowly
    changes, sink = [change], io.BytesIO()

    def progress(size):
        if size == 1 << 20 and changes:
            changes.pop()(path)

    write_archive(list_source("train.sh", "src", []), sink, progress)
    return files_in(sink.getvalue())["weights"]


@pytest.mark.parametrize(("mebibytes", "keeps_time"), [(3, False), (3, True), (4, False)])
def test_a_file_that_is_saved_again_while_it_is_packed_is_an_error(project, mebibytes, keeps_time):
    def save(path):
        path.write_bytes(b"b" * (mebibytes << 20))
        if keeps_time:
            os.utime(path, (1e9, 1e9))

    with pytest.raises(OptionError, match="weights changed while it was being packed"):
        packed_during(project, save)


def test_a_file_that_is_replaced_whole_is_packed_as_it_was(project):
    def replace(path):
        (project / "new").write_bytes(b"b")
        (project / "new").replace(path)

    assert packed_during(project, replace) == b"a" * (3 << 20)


def test_a_log_that_grows_is_packed_as_it_was_with_a_warning(project):
    def append(path):
        with open(path, "ab") as file:
            file.write(b"b")

    with pytest.warns(UserWarning, match="first 3,145,728 bytes"):
        assert packed_during(project, append) == b"a" * (3 << 20)
