import pytest

from estimators._backends.local.log import FileLogReader, LogWriter, Stream

REQUEST = {"AlgorithmSpecification": {"MetricDefinitions": [{"Name": "l", "Regex": r"l=(\S+)"}]}}


@pytest.fixture
def log(tmp_path):
    writer = LogWriter(tmp_path / "log", REQUEST)
    reader = FileLogReader(tmp_path / "log")
    return writer, lambda: [line.text for line in reader.read()]


def test_lines_are_whole_however_the_bytes_arrive(log):
    writer, read = log
    stream = Stream(writer, "algo-1")
    for byte in "é one\r\ntwo\n".encode() + b"\xffend":
        stream.feed(bytes([byte]))
    assert read() == ["é one", "two"]
    stream.feed(b"")
    assert read() == ["\ufffdend"]


def test_an_endless_progress_bar_is_cut_between_redraws(log):
    writer, read = log
    Stream(writer, "algo-1").feed(b"\rstep" * 20_000)
    assert read() == ["\rstep" * 19_999]


def test_the_last_finite_value_of_a_metric_is_kept(log):
    writer, _ = log
    Stream(writer, "algo-1").feed(b"l=3\nl=2\rl=1\nl=nan\nl=none\n")
    assert writer.metrics["l"]["Value"] == 1


def test_a_half_written_line_waits_for_its_end(log, tmp_path):
    _, read = log
    with open(tmp_path / "log", "ab", buffering=0) as file:
        file.write(b"1 algo-1 ha")
        assert read() == []
        file.write(b"lf\n")
    assert read() == ["half"]
