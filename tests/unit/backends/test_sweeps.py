"""Many launches on one session."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from estimators._backends.aws import uploads
from tests.support.launching import BUCKET, operations, pytorch, uploaded, write


@pytest.fixture
def packings(monkeypatch):
    calls, pack = [], uploads.write_archive
    monkeypatch.setattr(uploads, "write_archive", lambda *given: calls.append(1) or pack(*given))
    return calls


@pytest.fixture
def launch(aws, project):
    session = aws.session()
    session.s3_client.create_bucket(Bucket=BUCKET)
    aws.calls.clear()

    def launch(**options):
        estimator = pytorch(source_dir="src", sagemaker_session=session, **options)
        estimator.fit(wait=False)
        return estimator

    return launch


@pytest.fixture(params=["just written", "written long ago"])
def age(request, monkeypatch):
    """Files that are old enough are trusted by their times, and younger ones are read."""
    if request.param == "written long ago":
        monkeypatch.setattr("estimators._plan.source.packed._TICK_NS", -(10**12))


@pytest.mark.new_botocore
def test_the_first_launch_takes_four_calls_and_later_ones_two(aws, launch):
    launch()
    first = operations(aws)
    launch()
    assert first == ["GetCallerIdentity", "HeadBucket", "PutObject", "CreateTrainingJob"]
    assert operations(aws)[4:] == ["CopyObject", "CreateTrainingJob"]


@pytest.mark.new_botocore
def test_unchanged_code_is_packed_once_and_each_job_has_its_own_copy(launch, packings, age):
    jobs = [launch(hyperparameters={"seed": seed}) for seed in range(3)]
    assert len(packings) == 1
    assert len({job.uploaded_code.s3_prefix for job in jobs}) == 3
    assert all(uploaded(job)["train.py"] == b"print('training')\n" for job in jobs)


def test_a_change_that_keeps_the_size_and_the_time_is_sent(project, launch, age):
    script = project / "src" / "train.py"
    before = script.stat()
    launch()
    while script.stat().st_ctime_ns == before.st_ctime_ns:
        script.write_text("print('TRAINING')\n")
        os.utime(script, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert uploaded(launch())["train.py"] == b"print('TRAINING')\n"


@pytest.mark.parametrize(
    "change",
    [
        lambda src: write(src, {"new.txt": "x"}),
        lambda src: (src / "train.sh").unlink(),
        lambda src: (src / "train.sh").chmod(0o755),
        lambda src: (src / "train.sh").rename(src / "other.sh"),
        lambda src: write(src, {".estimatorsignore": "*.sh"}),
    ],
)
def test_any_other_change_is_packed_again(project, launch, packings, age, change):
    launch()
    change(project / "src")
    launch()
    assert len(packings) == 2


@pytest.mark.parametrize("spoil", ["put_object", "delete_object"])
def test_an_archive_that_was_replaced_or_removed_is_not_copied(aws, launch, spoil):
    key = launch().uploaded_code.s3_prefix.split("/", 3)[3]
    getattr(aws.session().s3_client, spoil)(Bucket=BUCKET, Key=key)
    assert "train.py" in uploaded(launch())


@pytest.mark.new_botocore
def test_a_role_that_may_not_read_uploads_each_time_and_asks_once(aws, launch):
    aws.fail_next("CopyObject", "AccessDenied", times=None)
    for _ in range(3):
        launch()
    assert [operations(aws).count(call) for call in ("PutObject", "CopyObject")] == [3, 1]


@pytest.mark.new_botocore
def test_a_throttled_sweep_from_threads_loses_no_job(aws, launch, packings, monkeypatch):
    monkeypatch.setattr("estimators._backends.aws.pacing._LONGEST_GAP", 0.01)
    aws.fail_next("CreateTrainingJob", "ThrottlingException", times=40)
    with ThreadPoolExecutor(16) as pool:
        jobs = list(pool.map(lambda seed: launch(hyperparameters={"seed": seed}), range(64)))
    assert len(aws.requests) == 64 + 40
    seeds = [job.latest_training_job.describe()["HyperParameters"]["seed"] for job in jobs]
    assert seeds == [str(seed) for seed in range(64)]
    assert len(packings) == 1
