"""Whatever a file holds, reading it gives a plan or a finding, and never a traceback."""

import copy
import json
import os

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from estimators import Session
from estimators._cli.output import as_json
from estimators._core.distribution import STRATEGIES
from estimators._jobfile.schema import ESTIMATORS, OWN_KEYS, json_schema
from estimators._plan.options import declared
from estimators._util.secrets import masked
from estimators.local import LocalSession
from tests.support.jobfiles import FORMAT_1, over_sound, read

#: Raise it to search for longer.
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "150"))
quick = settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))

OPTIONS = [*OWN_KEYS, *declared(), *(option.old for option in declared().values() if option.old)]
WORDS = sorted(
    {name for part in json_schema()["$defs"].values() for name in part.get("properties", ())}
    | {word for name, keys in STRATEGIES.items() for word in (*name.split("."), *keys)}
    | {"enabled", "repo", "branch", "Key", "Value", "Name", "Regex", "sagemaker_program"}
    | {"InstanceType", "InstanceCount", "ResourceConfig", "InputDataConfig", "HyperParameters"}
    | {"AlgorithmSpecification", "OutputDataConfig", "StoppingCondition", "TrainingJobName"}
)
TEXTS = [
    *("", " ", "\0", "a\0.py", "a\nb", "\ud800", "é", "x" * 300, "9" * 5000, "${NO_SUCH}", "²"),
    *("s3://", "s3://b", "s3://b/k", "s3://[", "file://", "file://\0", "https://x", "git@a:b"),
    *("local", "local_gpu", "ml.g5.xlarge", "ml.trn1.2xlarge", "ml.", "2.6", "1.7-1", "py3"),
    *("train.py", "train.sh", "src", "overfit", "ProfilerReport", "(", "[[a]]", "RES001"),
]
# No text starts with a slash, a dot or a tilde: as source_dir it would list more than the project.
texts = st.sampled_from(TEXTS) | st.text(max_size=8).filter(lambda text: text[:1] not in "/.~")
scalars = st.sampled_from([None, True, False, 0, 1, -1, 2, 0.5, 10**25]) | texts
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(WORDS) | texts, inner, max_size=3)
    ),
    max_leaves=6,
)
SOUND = yaml.load(over_sound(), yaml.BaseLoader)
FULL = yaml.safe_load(FORMAT_1.read_text())


def paths(value, above=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*above, key)
            yield from paths(value[key], (*above, key))


def replaced(whole, path, value):
    whole = holder = copy.deepcopy(whole)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    return whole


@pytest.fixture
def survives(project):
    sessions = {False: Session(), True: LocalSession()}

    def check(content, local=False):
        plan, findings = read(content, sagemaker_session=sessions[local])
        assert plan or any(record["severity"] == "error" for record in findings)
        assert all(record["line"] > 0 and record["fix"] for record in findings)
        if plan:
            assert repr(plan).startswith("Job")
            assert isinstance(json.loads(as_json(masked(plan.request))), dict)

    return check


@quick
@given(st.binary(max_size=60) | st.text("a1:-[]{},&*!|>'\"%@`#?<\\U \t\n", max_size=30))
def test_any_bytes(survives, content):
    survives(content)


@quick
@given(st.integers(0, FORMAT_1.stat().st_size), st.integers(0, 9), st.binary(max_size=2))
def test_any_damage_to_a_file(survives, start, length, insert):
    content = FORMAT_1.read_bytes().replace(b"source_dir: src\n", b"")
    survives(content[:start] + insert + content[start + length :])


@quick
@given(
    st.sampled_from(sorted(ESTIMATORS)),
    st.dictionaries(st.sampled_from(OPTIONS), values, min_size=1, max_size=5),
    st.booleans(),
)
def test_any_values_for_any_keys(survives, kind, options, local):
    survives(json.dumps({**SOUND, "estimator": kind, **options}), local)


@quick
@given(st.sampled_from(list(paths(FULL))), values, st.booleans())
def test_any_value_anywhere_in_a_full_file(survives, path, value, local):
    survives(json.dumps(replaced(FULL, path, value)), local)
