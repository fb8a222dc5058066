from pathlib import Path

import pytest
import yaml

from estimators._run.follow.diagnosis import TAIL_LINES, signatures
from estimators._run.follow.follower import diagnose, follow
from estimators._util.tracebacks import RANK
from estimators.exceptions import GuardError, UnexpectedStatusException
from estimators.guards import Stall
from scripts.generate_docs import DOCS
from tests.unit.watch.fakes import ScriptedBackend, at, job, phase, refusal

SAMPLES = yaml.safe_load(Path(__file__).with_name("samples.yaml").read_text(encoding="utf-8"))
START = """\
bash: cannot set terminal process group (-1): Inappropriate ioctl for device
2026-01-31 09:30:00,010 sagemaker-training-toolkit INFO     Imported framework sagemaker_pytorch_container.training
Training Env:
{
    "hyperparameters": {
        "on_error": "CUDA out of memory"
    }
}
SM_HP_ON_ERROR=CUDA out of memory
Invoking script with the following command:
/opt/conda/bin/python train.py --epochs 30
""".splitlines()  # noqa: E501
PROGRESS = [f"epoch {n} loss=0.{99 - n}" for n in range(30)]
FAILED = job("Failed", FailureReason="AlgorithmError: exit code 1")
NCCL = ["[rank9]:[E ProcessGroupNCCL.cpp:563] Watchdog caught collective operation timeout"]
HOOK = SAMPLES["smdebug-hang"]["fires"][0]["log"].strip()


def raising(error):
    frames = ['  File "train.py", line 9, in <module>', "    main()"]
    return ["Traceback (most recent call last):", *frames, error]


def on(host, texts, time=-3600):
    return [(time, host, text) for text in texts]


def diagnosed(lines, state=FAILED):
    backend = ScriptedBackend({0: state}, lines)
    return diagnose(backend, "j", clock=backend.clock)[1]


def cause(lines, state=FAILED):
    signature = diagnosed(lines, state).signature
    return signature and signature.id


def test_every_signature_has_samples_and_every_sample_a_signature():
    assert sorted(signature.id for signature in signatures()) == sorted(SAMPLES)
    assert all(sample["fires"] and sample["healthy"] for sample in SAMPLES.values())


@pytest.mark.parametrize(
    ("name", "case"), [(name, case) for name in SAMPLES for case in SAMPLES[name]["fires"]]
)
def test_a_signature_fires(name, case):
    phases = [{"Status": s, "StatusMessage": message} for s, message in case.get("phases", ())]
    state = job(case.get("status", "Failed"), SecondaryStatusTransitions=phases)
    state |= {"SecondaryStatus": phases[-1]["Status"]} if phases else {}
    state |= {"FailureReason": case.get("reason")}
    log = case.get("log", "").splitlines() * case.get("times", 1)
    found = diagnosed(on("algo-1", [*START, *PROGRESS, *log] if log else []), state)

    assert found.signature
    assert found.signature.id == name
    assert all(f"Evidence: {line}" in found.text() for line in found.evidence or [None])
    if "error" in case:
        assert (found.host, found.traceback[-1]) == ("algo-1", case["error"])
    assert ("debugger_hook_config=False" in found.signature.fix) == name.startswith("smdebug")


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("state", [phase("Training"), FAILED], ids=["silent", "failed"])
def test_a_healthy_log_sets_off_nothing(name, state):
    # The look-alikes come last, where nothing else speaks for the job.
    lines = on("algo-1", [*START, *PROGRESS, *SAMPLES[name]["healthy"].splitlines()])
    found = diagnosed(lines, state)
    assert (found.signature, found.traceback) == (None, [])


@pytest.mark.parametrize("name", SAMPLES)
def test_what_a_job_trained_on_after_is_not_its_cause(name):
    logs = [case.get("log", "") for case in SAMPLES[name]["fires"]]
    for log in logs:
        progress = [rank + line for rank in {"", *RANK.findall(log)} for line in PROGRESS]
        assert cause(on("algo-1", [*log.splitlines(), *progress])) is None


def test_with_no_match_it_says_so_and_gives_the_traceback():
    text = diagnosed(on("algo-1", raising("KeyError: 'label'"))).text()
    assert text.splitlines() == [
        "First to fail: algo-1",
        *(f"  {row}" for row in raising("KeyError: 'label'")),
        "No known cause matches.",
    ]


def test_the_first_host_to_fail_gives_the_cause_though_its_lines_come_late():
    full = raising("OSError: [Errno 28] No space left on device")
    lines = on("algo-1", raising(f"RuntimeError: {NCCL[0]}"), -100) + on("algo-7", full, -700)
    found = diagnosed(lines)
    assert (found.host, found.signature.id, found.traceback) == ("algo-7", "disk-full", full)


def test_an_unexplained_traceback_is_not_blamed_on_how_the_others_took_it():
    found = diagnosed(on("algo-2", raising("KeyError: 'x'"), -700) + on("algo-1", NCCL, -100))
    assert (found.host, found.signature) == ("algo-2", None)


def test_the_first_rank_to_fail_gives_the_traceback():
    first, second = raising("KeyError: 'x'"), raising("RuntimeError: Connection reset by peer")
    rows = zip(first, second, strict=True)
    lines = [f"[1,5]<stderr>:{a}[1,0]<stderr>:{b}" for a, b in rows]
    assert diagnosed(on("algo-1", lines)).traceback == first


def test_of_chained_tracebacks_the_last_is_given():
    last = raising("ValueError: no config")
    chain = [*raising("KeyError: 'x'"), "", "During handling of the above exception:", "", *last]
    assert diagnosed(on("algo-1", chain)).traceback == last


def test_a_handled_error_just_before_the_fatal_one_is_not_the_cause():
    handled = raising("ModuleNotFoundError: No module named 'apex'")
    assert cause(on("algo-1", [*handled, *raising("KeyError: 'x'")])) is None


def test_an_error_is_found_though_other_ranks_flood_the_log_after_it():
    error = [f"[rank2]: {row}" for row in raising("ModuleNotFoundError: No module named 'timm'")]
    flood = [f"[rank0]: waiting for peers, try {n}" for n in range(5 * TAIL_LINES)]
    assert cause(on("algo-1", [*error, *flood])) == "missing-module"
    assert cause(on("algo-1", [*error, *PROGRESS, *flood])) is None


def test_a_flood_from_the_hook_is_a_cause_only_once_the_job_is_silent():
    assert cause(on("algo-1", [HOOK] * 200, -10), phase("Training")) is None
    assert cause(on("algo-1", [HOOK] * 200)) is None


def test_a_job_that_hung_until_max_run_is_explained_by_its_log():
    state = job("Stopped", SecondaryStatus="MaxRuntimeExceeded", TrainingEndTime=at(0))
    assert cause(on("algo-1", [HOOK] * 200), state) == "smdebug-hang"
    assert cause(on("algo-1", [HOOK] * 200, -10), state) == "max-run"


def test_an_interruption_that_the_job_got_over_is_not_its_cause():
    phases = [{"Status": s} for s in ("Training", "Interrupted", "Starting", "Training", "Failed")]
    assert cause([], job("Failed", SecondaryStatusTransitions=phases)) is None


def test_a_huge_line_is_cut_down_to_its_evidence():
    line = "x" * 500_000 + " OSError: No space left on device " + "y" * 1000
    (evidence,) = diagnosed(on("algo-1", [line])).evidence
    assert "No space left" in evidence
    assert len(evidence) < 300


@pytest.mark.parametrize("logs", [True, False])
def test_the_error_of_a_failed_job_holds_the_diagnosis_without_secrets(logs):
    state = FAILED | {"Environment": {"DB_PASSWORD": "hunter22"}}
    lines = on("algo-2", raising("OSError: No space left on device: '/hunter22'\x1b[2J"))
    backend = ScriptedBackend({0: state}, lines)
    with pytest.raises(UnexpectedStatusException) as raised:
        follow(backend, "j", logs=logs, clock=backend.clock)
    said = str(raised.value).splitlines()
    assert said[:-1] == [
        "Job j failed: AlgorithmError: exit code 1",
        "First to fail: algo-2",
        *(f"  {row}" for row in raising("OSError: No space left on device: '/***'")),
        "Likely cause: The disk is full.",
        "Evidence: OSError: No space left on device: '/***'",
    ]
    assert said[-1].startswith("Fix: Raise volume_size")


def test_without_logs_the_failure_reason_is_diagnosed():
    state = job("Failed", FailureReason="AlgorithmError: CUDA out of memory")
    backend = ScriptedBackend({0: state}, log_errors={0: refusal("AccessDeniedException")})
    with pytest.raises(UnexpectedStatusException, match="The GPU ran out of memory"):
        follow(backend, "j", logs=False, clock=backend.clock)


def test_a_stall_comes_with_its_diagnosis_as_a_warning_and_as_an_error(capsys):
    backend = ScriptedBackend({0: phase("Training")}, on("algo-1", [HOOK] * 200, 0))
    with pytest.raises(GuardError, match="debugger_hook_config=False"):
        follow(backend, "j", logs=True, guards=[Stall(60), Stall(90, True)], clock=backend.clock)
    warning = capsys.readouterr().err.partition("Stall is stopping")[0]
    assert "no output for 1m 00s.\nLikely cause: The job fell silent after a flood" in warning


def test_the_manual_lists_every_signature():
    page = (DOCS / "diagnosis.md").read_text(encoding="utf-8")
    assert [signature.id for signature in signatures() if f"`{signature.id}`" not in page] == []
