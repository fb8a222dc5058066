import io
import unicodedata
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators._backends.protocol import LogLine
from estimators._run.follow.follower import follow
from estimators._run.follow.text import Cleaner, render
from estimators._run.views import repeats
from tests.unit.watch.fakes import ScriptedBackend, at, job

HOOK = "[2024-01-01 10:00:{0:02}.123 algo-1:46 WARNING hook.py:1033] var is not Tensor, layer.{0}"


@pytest.fixture
def shown(capsys):
    def show(texts=(), *, states=None, every=0, raw=False, **members):
        lines = [(number * every, "algo-1", text) for number, text in enumerate(texts)]
        states = states or {0: job("InProgress"), len(lines) * every: job("Completed", **members)}
        backend = ScriptedBackend(states, lines)
        follow(backend, "j", logs=True, raw=raw, clock=backend.clock)
        out, err = capsys.readouterr()
        return [row.removeprefix("[algo-1] ") for row in out.splitlines()], err.splitlines()

    return show


@pytest.mark.parametrize(
    ("logged", "meant"),
    [
        ("#015  0%|  | 0/2#015 50%|█ | 1/2#015100%|██| 2/2", "100%|██| 2/2"),
        ("#015 50%|█ | 1/2#033[A#015      #015", " 50%|█ | 1/2"),
        ("1/2 [=>.]#010#010#010#010#0152/2 [===]", "2/2 [===]"),
        ("Building: -#010 #010|#010 #010done", "Building: done"),
        ("a #033[34mblue#033[0m#011word", "a blue\tword"),
        ("windows\r\nline\r", "windows\nline"),
        ("\x1b]0;title\x07a\x1b[2Jb\x9b1mc\x07", "abc"),
        ("#033]8;;https://example.com#007link#033]8;;#007", "link"),
        ("Epoch #015 of run #010, issue #033", "Epoch #015 of run #010, issue #033"),
        ("color=#010203", "color=#010203"),
    ],
)
def test_debris_is_rendered_as_it_was_meant(logged, meant):
    assert render(logged) == meant


@given(st.lists(st.sampled_from([*"\x1b\x9b\x07\r\b\x00[]0;Am ", "#033", "#015"]) | st.text()))
def test_no_control_character_survives_in_either_form(pieces):
    line = Cleaner().line(LogLine("algo-1", 0, "".join(pieces)))
    assert {c for c in line.raw + (line.text or "") if unicodedata.category(c) == "Cc"} <= {*"\t\n"}


def test_a_secret_of_many_lines_is_masked_line_by_line():
    cleaner = Cleaner()
    cleaner.learn(["first-half\nsecond-half"])
    assert cleaner.line(LogLine("algo-1", 0, "key: second-half")).raw == "key: ***"


def test_blank_lines_stay_and_bare_cursor_moves_go(shown):
    assert shown(["a", "", "#033[A", "b"])[0] == ["a", "", "b"]


def test_raw_gives_everything(shown):
    texts = ["a#015b", "#033[A", *(HOOK.format(n) for n in range(10))]
    assert shown([*texts, "\x1b[2J"], raw=True)[0] == [*texts, "#033[2J"]


def test_a_flood_is_folded_with_a_count_among_other_lines(shown):
    out, _ = shown([text for n in range(50) for text in (HOOK.format(n), "work")])
    assert out.count("work") == 50
    assert [row for row in out if row != "work"] == [
        *(HOOK.format(n) for n in range(3)),
        f"(47 more like this) {HOOK.format(49)}",
    ]


def test_a_long_flood_is_counted_as_it_goes(shown):
    out, _ = shown([HOOK.format(1)] * 100, every=1)
    counts = [int(row[1:].split()[0]) for row in out[3:]]
    assert (len(counts), sum(counts)) == (4, 97)


def test_an_occasional_warning_is_always_shown(shown):
    assert shown(["WARNING: slow"] * 6, every=90)[0] == ["WARNING: slow"] * 6


@pytest.mark.parametrize(
    "template",
    [
        "loaded shard {}",
        "WARNING:root:epoch {} done",
        "WARNING:root:bleu=0.{}",
        "WARNING:root:train_loss: {}",
        "WARNING:root: {}%|██|",
        "WARNING:root:reward is {}",
    ],
)
def test_progress_and_metrics_are_never_folded(template, shown):
    definitions = [{"Name": "r", "Regex": r"reward is (\d+)"}, {"Name": "x", "Regex": r"\p{L}"}]
    texts = [template.format(n) for n in range(10)]
    assert shown(texts, AlgorithmSpecification={"MetricDefinitions": definitions})[0] == texts


def test_a_forgotten_flood_still_gives_its_count(shown, monkeypatch):
    monkeypatch.setattr(repeats, "TRACKED", 1)
    assert "(2 more like this) warning a" in shown(["warning a"] * 5 + ["warning b"])[0]


def test_each_phase_is_shown_once_even_between_polls(shown):
    def running(*phases):
        transitions = [{"Status": status, "StatusMessage": text} for status, text in phases]
        return job("InProgress", SecondaryStatusTransitions=transitions)

    ready = ("Starting", "Ready")
    states = {
        0: running(("Starting", "Launching")),
        10: running(ready),
        20: running(ready, ("Training", ""), ("Interrupted", ""), ready),
        40: job("Completed"),
    }
    assert shown(states=states)[1] == [
        "j: Starting - Launching",
        "j: Starting - Ready",
        "j: Training",
        "j: Interrupted",
        "j: Starting - Ready",
        "Job j completed.",
    ]


def test_the_summary(shown):
    _, err = shown(
        CreationTime=at(0),
        TrainingStartTime=at(95),
        TrainingEndTime=at(4095),
        TrainingTimeInSeconds=4000,
        BillableTimeInSeconds=1200,
        EnableManagedSpotTraining=True,
        ResourceConfig={"InstanceCount": 2},
        FinalMetricDataList=[{"MetricName": "loss", "Value": 0.10000000149}],
        DebugRuleEvaluationStatuses=[
            {"RuleConfigurationName": "Overfit", "RuleEvaluationStatus": "NoIssuesFound"}
        ],
        ModelArtifacts={"S3ModelArtifacts": "s3://b/j/output/model.tar.gz"},
    )
    assert err == [
        "Job j completed.",
        "  Time    1m 35s to start, 1h 06m 40s running",
        "  Billed  2400 seconds (1200 on each of 2 instances)",
        "  Spot    saved 70.0%",
        "  Metric  loss = 0.1",
        "  Rule    Overfit: NoIssuesFound",
        "  Model   s3://b/j/output/model.tar.gz",
    ]


def test_a_console_without_unicode_gets_the_rest_of_the_line(shown, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii", newline="")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", console)
        shown(["50%|█|"])
    assert console.buffer.getvalue() == b"[algo-1] 50%|?|\n"


def test_a_stream_that_can_only_be_written_to_gets_plain_text(monkeypatch):
    written = []
    tee = SimpleNamespace(write=written.append, flush=lambda: None)
    backend = ScriptedBackend({0: job("Completed")}, [(0, "algo-1", "a")])
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", tee)
        patch.setattr("sys.stderr", tee)
        follow(backend, "j", logs=True, live=True, clock=backend.clock)
    assert written == ["[algo-1] a\n", "Job j completed.\n"]
