"""Real notebooks' configurations give the request that v2 sends for them."""

import json
from functools import reduce
from pathlib import Path

import pytest

import estimators
from tests.support.requests import comparable

CASES_FILE = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "cases.jsonl"
if not CASES_FILE.exists():
    pytest.skip("The corpus is not beside this checkout.", allow_module_level=True)
CASES = [json.loads(line) for line in CASES_FILE.read_text().splitlines()]

pytestmark = pytest.mark.filterwarnings("ignore::estimators.exceptions.EstimatorsWarning")


def named(path):
    return reduce(getattr, path.split("."), estimators)


def built(value):
    if isinstance(value, list):
        return [built(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "$call" in value:
        return named(value["$call"])(*built(value["args"]), **built(value["kwargs"]))
    return {key: built(item) for key, item in value.items()}


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_fit_sends_the_expected_request(case, aws, project):
    estimator = named(case["class"])(**built(case["kwargs"]))
    plan = estimator.plan(built(case["inputs"]), job_name="job-1")

    estimator.fit(built(case["inputs"]), wait=False, job_name="job-1")

    assert comparable(aws.requests[-1]) == comparable(case["request"])
    assert aws.requests[-1] == plan.request
