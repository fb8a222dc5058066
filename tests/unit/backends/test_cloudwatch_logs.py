import itertools
import time
from contextlib import suppress

import boto3
import pytest
from botocore.exceptions import ClientError
from hypothesis import given
from hypothesis import strategies as st
from moto import mock_aws

from estimators._backends.sagemaker import logs as module
from estimators._backends.sagemaker.logs import CloudWatchReader
from estimators.exceptions import AWSError
from tests.unit.watch.fakes import FakeLogs, refusal

STREAM = "job/algo-1-1700000000"
both_ways = pytest.mark.parametrize("can_filter", [True, False], ids=["filter", "per-stream"])


def opened(**options):
    logs = FakeLogs(**options)
    return logs, CloudWatchReader(logs, "job", clock=logs.clock)


def texts(reader, final=False):
    return [line.text for line in reader.read(final=final)]


def fail_on(logs, numbers, code="ThrottlingException"):
    def before_call():
        if logs.calls.total() in numbers:
            raise refusal(code)

    logs.before_call = before_call


@pytest.mark.parametrize(("can_filter", "most_calls"), [(True, 1), (False, 40)])
def test_256_hosts_give_each_line_once_within_the_call_budget(can_filter, most_calls):
    logs, reader = opened(can_filter=can_filter)
    written, got = [], []
    for poll in range(40):
        for host in range(1, 257):
            logs.write(f"job/algo-{host}-1700000000", f"line {poll}", late=60 * (poll % 7 == 6))
            written.append((f"algo-{host}", f"line {poll}"))
        logs.calls.clear()
        got += reader.read()
        assert logs.calls.total() <= most_calls
        logs.clock.now += 5
    got += reader.read(final=True)
    assert sorted((line.host, line.text) for line in got) == sorted(written)


@both_ways
@given(
    polls=st.lists(
        st.tuples(
            st.lists(st.tuples(st.integers(1, 3), st.integers(0, 60)), max_size=6),
            st.sampled_from([0, 5, 5, 70, 900]),
        ),
        max_size=20,
    ),
    page_size=st.integers(1, 4),
    empty_pages=st.integers(0, 2),
    failures=st.sets(st.integers(1, 150)),
)
def test_no_mix_of_lateness_paging_and_errors_loses_or_repeats_a_line(
    can_filter, polls, page_size, empty_pages, failures
):
    logs, reader = opened(can_filter=can_filter, page_size=page_size, empty_pages=empty_pages)
    fail_on(logs, failures)
    written, got = [], []
    for lines, pause in polls:
        for host, late in lines:
            written.append(f"line {len(written)}")
            logs.write(f"job/algo-{host}-1700000000", written[-1], late=late)
        with suppress(AWSError):
            got.extend(line.text for line in reader.read())
        logs.clock.now += pause
    while True:
        with suppress(AWSError):
            got.extend(line.text for line in reader.read(final=True))
            break
    assert sorted(got) == sorted(written)


@both_ways
def test_equal_lines_in_one_millisecond_are_all_kept(can_filter):
    logs, reader = opened(can_filter=can_filter, page_size=2)
    for _ in range(3):
        logs.write(STREAM, "same")
    assert texts(reader) == ["same"] * 3
    logs.write(STREAM, "same")
    assert texts(reader) == ["same"]


@both_ways
def test_a_restarted_host_keeps_its_name(can_filter):
    logs, reader = opened(can_filter=can_filter)
    logs.write(STREAM, "before")
    assert texts(reader) == ["before"]
    logs.clock.now += 600
    logs.write("job/algo-1-1700000600", "after")
    assert [(line.host, line.text) for line in reader.read()] == [("algo-1", "after")]


@pytest.mark.parametrize(("can_filter", "quota"), [(True, 5), (False, 10)])
def test_a_long_final_read_keeps_within_the_lowest_quota(can_filter, quota):
    logs, reader = opened(can_filter=can_filter, page_size=1)
    for number in range(60):
        logs.write(STREAM, str(number))
    times = []
    logs.before_call = lambda: times.append(logs.clock.now)
    assert len(texts(reader, final=True)) == 60
    assert all(late - early >= 1 for early, late in zip(times, times[quota:], strict=False))


@both_ways
def test_it_tells_how_far_behind_it_is(can_filter):
    logs, reader = opened(can_filter=can_filter, page_size=1)
    for number in range(100):
        logs.write(STREAM, str(number))
        logs.clock.now += 10
    read = len(texts(reader))
    assert reader.behind == pytest.approx(logs.clock.now - 10 * (read - 1), abs=1)
    texts(reader, final=True)
    assert reader.behind == 0


def test_transform_streams_are_named_by_instance():
    logs, reader = opened()
    logs.write("job/i-0123456789-1700000000", "a")
    logs.write("job/i-0123456789-1700000000/data-log", "b")
    assert [line.host for line in reader.read()] == ["i-0123456789", "i-0123456789/data-log"]


@both_ways
def test_a_missing_group_is_normal(can_filter):
    logs, reader = opened(can_filter=can_filter)
    assert texts(reader) == texts(reader, final=True) == []
    logs.write(STREAM, "first")
    assert texts(reader) == ["first"]


def test_an_error_resumes_the_pass_rather_than_restarting_it():
    logs, reader = opened(page_size=1)
    for text in "abcd":
        logs.write(STREAM, text)
    fail_on(logs, {3})
    got = []
    with pytest.raises(AWSError, match="read the logs of job") as raised:
        got.extend(line.text for line in reader.read(final=True))
    assert isinstance(raised.value, ClientError)
    assert got + texts(reader, final=True) == list("abcd")
    assert logs.calls["filter"] == 5


@both_ways
def test_an_expired_token_starts_a_new_pass(can_filter):
    logs, reader = opened(can_filter=can_filter, page_size=1)
    for number in range(40):
        logs.write(STREAM, str(number))
        logs.clock.now += 30
    got = texts(reader)
    assert len(got) < 40
    logs.clock.now += 90_000
    got += texts(reader)
    assert got + texts(reader, final=True) == [str(number) for number in range(40)]


def test_an_abandoned_read_loses_nothing():
    logs, reader = opened()
    for text in "abc":
        logs.write(STREAM, text)
    assert next(reader.read()).text == "a"
    assert texts(reader) == ["b", "c"]


def test_losing_the_right_to_filter_repeats_nothing():
    logs, reader = opened()
    logs.write(STREAM, "a")
    assert texts(reader) == ["a"]
    logs.can_filter = False
    logs.clock.now += 5
    logs.write(STREAM, "b")
    assert texts(reader) + texts(reader) == ["b"]
    assert logs.calls["filter"] == 2


def test_no_right_at_all_is_raised():
    logs, reader = opened()
    fail_on(logs, {1, 2}, "AccessDeniedException")
    with pytest.raises(AWSError, match="AccessDenied"):
        texts(reader)


@both_ways
def test_a_fast_writer_does_not_hold_a_final_read_for_ever(can_filter):
    logs, reader = opened(can_filter=can_filter, page_size=1)
    numbers = itertools.count()

    def keep_writing():
        logs.clock.now += 0.1
        logs.write(STREAM, str(next(numbers)))
        logs.write(STREAM, str(next(numbers)))
        assert logs.calls.total() < 100

    logs.before_call = keep_writing
    got = texts(reader, final=True)
    logs.before_call = lambda: None
    logs.clock.now += 5
    assert got + texts(reader, final=True) == [str(n) for n in range(next(numbers))]


def test_a_burst_is_not_read_again_once_the_job_has_gone_quiet():
    logs, reader = opened()
    for number in range(1000):
        logs.clock.now += 0.01
        logs.write(STREAM, str(number))
    for _ in range(30):
        texts(reader)
        logs.clock.now += 5
    logs.events_sent = 0
    assert texts(reader) == []
    assert logs.events_sent <= 1


def test_a_host_with_a_fast_clock_does_not_hide_the_others():
    logs, reader = opened()
    logs.write(STREAM, "from the future", late=-3600)
    assert texts(reader) == ["from the future"]
    logs.clock.now += 5
    logs.write("job/algo-2-1700000000", "now")
    assert texts(reader) == ["now"]


@both_ways
def test_a_log_denser_than_memory_allows_is_still_read_once(can_filter, monkeypatch):
    monkeypatch.setattr(module, "REMEMBERED_EVENTS", 20)
    logs, reader = opened(can_filter=can_filter, page_size=30)
    got = []
    for number in range(600):
        logs.write(f"job/algo-{number % 2}-1700000000", str(number))
        logs.clock.now += 0.1
        if number % 50 == 0:
            got += texts(reader)
    assert sorted(map(int, got + texts(reader, final=True))) == list(range(600))
    assert logs.events_sent < 1000  # the full overlap would send about 4,000


@both_ways
@mock_aws
def test_on_moto_only_this_jobs_lines_come_in_order(can_filter):
    client = boto3.client("logs")

    def deny(**_):
        raise refusal("AccessDeniedException")

    if not can_filter:
        client.meta.events.register("before-call.cloudwatch-logs.FilterLogEvents", deny)
    reader = CloudWatchReader(client, "job")
    assert texts(reader) == []
    group = {"logGroupName": "/aws/sagemaker/TrainingJobs"}
    client.create_log_group(**group)
    now = int(time.time() * 1000)

    def put(stream, text, age):
        with suppress(client.exceptions.ResourceAlreadyExistsException):
            client.create_log_stream(logStreamName=stream, **group)
        events = [{"timestamp": now - age, "message": text}]
        client.put_log_events(logStreamName=stream, logEvents=events, **group)

    put(STREAM, "a", 2000)
    put("job/algo-2-1700000000", "b", 1000)
    put("job-2/algo-1-1700000000", "another job", 1000)
    assert texts(reader) == ["a", "b"]
    put(STREAM, "late", 50_000)
    assert texts(reader, final=True) == ["late"]
