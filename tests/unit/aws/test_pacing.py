import pytest
from botocore.exceptions import ClientError

from estimators._backends.aws.pacing import GIVE_UP_SECONDS, Pacer


class Service:
    """Takes one call every `gap` seconds, on a clock of its own."""

    def __init__(self, gap):
        self.gap, self.now, self.free_at, self.throttled = gap, 0.0, 0.0, 0
        self.pacer = Pacer(lambda: self.now, self.sleep)

    def sleep(self, seconds):
        self.now += seconds

    def create(self):
        if self.now < self.free_at:
            self.throttled += 1
            raise ClientError({"Error": {"Code": "ThrottlingException"}}, "Create")
        self.free_at = self.now + self.gap
        return {}

    def take(self, calls):
        for _ in range(calls):
            self.pacer.call(self.create)


def test_calls_run_freely_until_one_is_throttled():
    service = Service(gap=0)
    service.take(100)
    assert service.now == 0


def test_the_pace_settles_near_the_rate_with_few_throttles():
    service = Service(gap=0.5)
    service.take(1000)
    assert service.throttled < 100
    assert service.now < 2 * 500


def test_the_pace_recovers_when_throttling_ends():
    service = Service(gap=1)
    service.take(20)
    service.gap = 0
    service.take(300)
    before = service.now
    service.take(100)
    assert service.now == before


def test_a_throttle_that_botocore_hid_slows_the_next_call():
    service = Service(gap=0)
    service.pacer.call(lambda: {"ResponseMetadata": {"RetryAttempts": 2}})
    service.take(1)
    assert service.now > 0


def test_endless_throttling_is_given_up_on():
    service = Service(gap=10**6)
    with pytest.raises(ClientError):
        service.take(2)
    assert GIVE_UP_SECONDS <= service.now < GIVE_UP_SECONDS + 10


def test_another_error_is_raised_at_once():
    service = Service(gap=0)
    with pytest.raises(ZeroDivisionError):
        service.pacer.call(lambda: 1 / 0)
    assert service.now == 0
