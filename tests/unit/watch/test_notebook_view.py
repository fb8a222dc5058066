import math
from contextlib import suppress
from types import SimpleNamespace

import pytest

from estimators._run.follow.follower import follow
from estimators.exceptions import UnexpectedStatusException
from estimators.guards import NotFinite, Plateau
from tests.support.html import Page
from tests.support.launching import generic, pytorch
from tests.unit.watch.fakes import ScriptedBackend, at, job, phase, refusal

HOSTILE = '"><img src=x onerror=alert(1)></div><script>alert(2)</script> &amp;'
LOSS = [{"Name": "loss", "Regex": r"loss=([-+0-9.e]+)"}]
COMMON = {"AlgorithmSpecification": {"MetricDefinitions": LOSS}, "CreationTime": at(0)}
TRAINING, DONE = phase("Training", "Under way", **COMMON), job("Completed", **COMMON)


@pytest.fixture
def panels(monkeypatch):
    """Stands in for a kernel. Each panel is the list of its frames."""
    shown = []

    def display(bundle, *, raw, display_id):
        frames = [bundle]
        shown.append(frames)
        return SimpleNamespace(update=lambda bundle, raw: frames.append(bundle))

    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setattr("IPython.display.display", display)
    return shown


@pytest.fixture
def frames(panels):
    def run(lines=(), states=None, **options):
        timed = [(5 * n, "algo-1", text) for n, text in enumerate(lines)]
        backend = ScriptedBackend(states or {0: TRAINING, 5 * len(timed): DONE}, timed)
        with suppress(UnexpectedStatusException, KeyboardInterrupt):
            follow(backend, "j", logs=True, live=True, clock=backend.clock, **options)
        (panel,) = panels
        return [Page(frame["text/html"]) for frame in panel]

    return run


def test_one_panel_is_redrawn_with_status_time_curve_and_log(frames, capsys):
    drawn = frames(["loss=0.9", "loss=0.5", "loss=0.1"])
    assert [len(page.curves["loss"]) for page in drawn[:3]] == [1, 2, 3]
    assert drawn[1].text.splitlines() == [
        *("j", "Training", "5s · Under way"),
        *("loss", " ", "0.5", "0.5 to 0.9, 2 readings"),
        *("[algo-1] loss=0.9", "[algo-1] loss=0.5"),
    ]
    (x1, y1), (x2, y2), (x3, y3) = drawn[-1].curves["loss"]
    assert (x1 < x2 < x3, y1 < y2 < y3) == (True, True)  # down the page
    assert "Completed" in drawn[-1].text
    assert capsys.readouterr() == ("", "")


def test_a_fast_poll_redraws_once_a_second(frames):
    assert len(frames(["a"] * 2, poll_seconds=0.01)) <= 12


def test_a_reader_without_html_gets_the_log_and_the_summary(frames, panels):
    frames(["hello"], {0: DONE | {"ModelArtifacts": {"S3ModelArtifacts": "s3://b/m"}}})
    assert panels[0][-1]["text/plain"].splitlines() == [
        "j: Completed",
        "[algo-1] hello",
        "Job j completed.",
        "  Model   s3://b/m",
    ]


def test_text_from_the_job_stays_text_and_secrets_are_masked(frames, panels):
    said = f"{HOSTILE} hunter22\x1b[31m"
    members = {
        "Environment": {"DB_PASSWORD": "hunter22"},
        "AlgorithmSpecification": {"MetricDefinitions": [{**LOSS[0], "Name": said}]},
    }
    rule = {"RuleConfigurationName": "r", "StatusDetails": said}
    states = {
        0: phase("Training", said, **members),
        5: refusal("Throttling", said),
        60: job("Failed", FailureReason=said, DebugRuleEvaluationStatuses=[rule], **members),
    }
    first, *_, last = frames([f"loss=1 {said}"], states)
    assert first.text.count(f"{HOSTILE} ***") == 3  # status, curve and log
    assert last.text.count(f"{HOSTILE} ***") >= 5  # curve, log, notice, reason and rule
    assert not [f for f in panels[0] for form in f.values() if "hunter22" in form or "\x1b" in form]


@pytest.mark.parametrize(
    "values",
    [["1"], ["2", "2"], ["nan"], ["1", "inf", "2"], ["1.7e308", "-1.7e308"], ["5e-324", "0"]],
)
def test_any_readings_can_be_drawn(values, frames):
    points = frames([f"loss={value}" for value in values])[-1].curves["loss"]
    assert len(points) == sum(math.isfinite(float(value)) for value in values)
    assert all(0 <= x <= 400 and 0 <= y <= 80 for x, y in points)


def test_a_long_job_keeps_the_panel_small_and_says_where_the_log_is(panels):
    lines = [(0, "algo-1", f"loss={1 / n}") for n in range(1, 20_001)]
    backend = ScriptedBackend({0: DONE}, [*lines, (0, "algo-1", "x" * 10**6 + "\ny" * 100)])
    follow(backend, "j", logs=True, live=True, clock=backend.clock)
    html = panels[0][-1]["text/html"]
    assert len(html) < 20_000
    assert "5e-05 to 1, 20,000 readings" in html
    assert "estimator.logs() prints all of it" in html


def test_a_spike_stays_in_a_thinned_curve(panels):
    lines = [(0, "algo-1", f"loss={99 if n == 1001 else 1}") for n in range(5000)]
    backend = ScriptedBackend({0: DONE}, lines)
    follow(backend, "j", logs=True, live=True, clock=backend.clock)
    page = Page(panels[0][-1]["text/html"])
    assert len({y for _, y in page.curves["loss"]}) == 2
    assert "1 to 99" in page.text


def test_a_failure_shows_its_diagnosis(frames):
    failed = job("Failed", FailureReason="AlgorithmError: CUDA out of memory")
    assert "Likely cause: The GPU ran out" in frames(states={0: failed})[-1].text


@pytest.mark.parametrize("stop", [False, True])
@pytest.mark.parametrize(
    ("guard", "reason"),
    [(NotFinite, "loss became nan"), (lambda stop: Plateau("loss", 1, stop=stop), "not improved")],
)
def test_a_guards_reason_is_shown_once(guard, reason, stop, frames):
    last = frames(["loss=1", "loss=nan", "more"], guards=[guard(stop=stop)])[-1]
    assert last.text.count(reason) == 1


def test_an_interrupt_leaves_the_ways_back_in_the_panel(frames):
    text = frames(states={0: TRAINING, 5: KeyboardInterrupt()})[-1].text
    assert all(way in text for way in ("estimators stop j", 'Estimator.attach("j").logs()'))


def test_the_clock_stops_for_a_job_that_never_started(frames):
    failed = job("Failed", CreationTime=at(-900), LastModifiedTime=at(-600))
    assert "\n5m 00s\n" in frames(states={0: failed})[-1].text


def test_a_job_shows_its_panel_again_and_logs_prints_text(aws, panels, capsys):
    aws.next_job(logs=["loss=2", "loss=1"])
    estimator = generic(aws, metric_definitions=LOSS)
    estimator.fit()
    assert estimator.latest_training_job._repr_html_() == panels[0][-1]["text/html"]
    estimator.logs()
    assert (capsys.readouterr().out, len(panels)) == ("[algo-1] loss=2\n[algo-1] loss=1\n", 1)


def test_a_job_that_was_not_followed_shows_how_it_is_now(aws):
    aws.next_job(fail=f"{HOSTILE} hunter22")
    estimator = generic(aws, environment={"DB_PASSWORD": "hunter22"})
    estimator.fit(wait=False)
    texts = [Page(estimator.latest_training_job._repr_html_()).text for _ in range(5)]
    assert "\nStarting\n" in texts[0]
    assert f"failed: {HOSTILE} ***\n" in texts[-1]


def test_a_plan_shows_its_facts_and_findings_as_text(project):
    assert "Ready to launch" in Page(pytorch().plan()._repr_html_()).text
    settings = {"note": HOSTILE, "hf_token": "hunter22"}
    plan = pytorch(hyperparameters=settings, environment={HOSTILE: "1"}).plan("s3://b/<i>")
    text = Page(plan._repr_html_()).text
    assert text.startswith("Plan\n1 error\n")
    assert all(finding.code in text for finding in plan.findings)
    assert all(words in text for words in (HOSTILE, "s3://b/<i>", "--hf_token '***'"))
    assert "hunter22" not in text
