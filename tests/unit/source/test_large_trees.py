import io
import os
import random
import sys
import zlib

import pytest

from estimators._plan.source.gzip_stream import BLOCK, compress
from estimators._util.progress import progress_bar
from tests.support.launching import codes, only_finding, pytorch, write


def gzipped(pieces):
    out = io.BytesIO()
    compress(pieces, out.write)
    return out.getvalue()


@pytest.mark.parametrize("has_isal", [True, False])
@pytest.mark.parametrize("size", [0, 1, BLOCK, 3 * BLOCK + 7])
def test_gzip_is_one_member_whatever_the_threads_and_pieces(monkeypatch, size, has_isal):
    if not has_isal:
        monkeypatch.setitem(sys.modules, "isal", None)
    data = random.Random(0).randbytes(size // 2).hex().encode().ljust(size)
    whole = gzipped([data])
    monkeypatch.setattr(os, "cpu_count", lambda: 5)
    assert gzipped(data[at : at + 99_999] for at in range(0, size, 99_999)) == whole
    reader = zlib.decompressobj(wbits=31)
    assert (reader.decompress(whole), reader.eof, reader.unused_data) == (data, True, b"")


def test_gzip_writes_while_it_reads(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    written, held = [], []

    def pieces():
        for number in range(40):
            held.append(number - len(written))
            yield bytes(BLOCK)

    compress(pieces(), written.append)
    assert max(held) < 6


def test_ignored_folders_are_never_walked(project, monkeypatch):
    files = {".estimatorsignore": "data/", "data/a/b": "", ".venv/lib/c": "", "kept/d": ""}
    write(project / "src", files)
    walked, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: walked.add(str(path)) or scandir(path))
    pytorch(source_dir="src").plan()
    assert {os.path.relpath(path, "src") for path in walked} == {".", "kept"}


def test_a_large_tree_is_warned_of_with_its_biggest_parts(project):
    for name, size in {"data/a": 70_000_000, "data/b": 20_000_000, "model.pt": 30_000_000}.items():
        write(project / "src", {name: ""})
        os.truncate(project / "src" / name, size)
    finding = only_finding(pytorch(source_dir="src"))
    assert (finding.code, finding.severity) == ("SRC009", "warning")
    assert "data/ (90.0 MB, 2 files), model.pt (30.0 MB, 1 file)" in finding.message
    write(project / "src", {".estimatorsignore": "data/"})
    assert codes(pytorch(source_dir="src")) == []


@pytest.mark.parametrize(
    ("is_terminal", "total", "is_drawn"),
    [(True, 50_000_000, True), (False, 50_000_000, False), (True, 1000, False)],
)
def test_a_bar_is_drawn_for_a_long_upload_that_is_watched(
    monkeypatch, capsys, is_terminal, total, is_drawn
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with progress_bar("Uploading", total) as advance:
        advance(total // 2)
        advance(total // 2)
    last = capsys.readouterr().err.rpartition("\r")[2]
    assert last == (f"Uploading [{'#' * 24}] 100% of 50.0 MB\n" if is_drawn else "")
