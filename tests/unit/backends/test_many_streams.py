"""Following 256 hosts stream by stream, as the usual role does, on the benchmark's service."""

import pytest

from benchmarks.follow_streams import Job, cluster
from estimators import guards
from estimators.exceptions import GuardError
from tests.support.launching import generic

HOSTS = 256
LOWEST_QUOTA = 10


@pytest.mark.parametrize("printing", [1, HOSTS])
def test_each_line_comes_once_and_in_time_and_no_second_exceeds_the_quota(printing):
    job = Job(cluster(HOSTS, printing, 400, every=20), 400)
    job.follow()
    assert job.each_line_came_once()
    assert job.busiest_second() < LOWEST_QUOTA
    assert job.lags["algo-1"] <= 10
    assert max(job.lags.values()) <= 180
    assert job.now - 400 <= 135


@pytest.mark.parametrize("joined", [0, 300])
@pytest.mark.parametrize("host", ["algo-1", "algo-2", "algo-99"])
def test_a_host_that_has_not_had_its_turn_is_not_silent(host, joined):
    prints = cluster(HOSTS, 0, 600) | {host: [(at, f"step {at}") for at in range(0, 600, 10)]}
    job = Job(prints, 600, joined)
    job.follow([guards.Stall(20, stop=True)])
    assert job.stopped_at is None


def test_a_stall_of_every_host_is_still_found():
    job = Job(cluster(HOSTS, HOSTS, 100, every=20), 2000)
    with pytest.raises(GuardError, match="no output"):
        job.follow([guards.Stall(200, stop=True)])
    assert 100 + 200 <= job.stopped_at <= 100 + 200 + 300


@pytest.mark.parametrize("recovers", [True, False])
def test_a_plateau_counts_only_once_the_backlog_behind_it_is_read(recovers):
    losses = [1.0] * 10 + [1 / n if recovers else 1.0 for n in range(2, 100)]
    lines = [(10 * n, f"epoch {n} val_loss={loss}") for n, loss in enumerate(losses)]
    job = Job(cluster(HOSTS, 0, 1000) | {"algo-2": lines}, 1080, joined=300, page=10)
    job.follow([guards.Plateau("val_loss", patience=5, stop=True)])
    assert (job.stopped_at is None) == recovers


def test_on_the_fake(aws, capsys):
    lines = {f"algo-{n + 1}": ["first", "same", "same"] for n in range(HOSTS)}
    aws.next_job(logs=lines, polls=3)
    generic(aws, instance_count=HOSTS).fit()
    written = [f"[{host}] {text}" for host, texts in lines.items() for text in texts]
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(written)
