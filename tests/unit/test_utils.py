import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from estimators import utils
from estimators.exceptions import OptionError

STAMP = r"\d{4}(-\d\d){5}-\d{3}"


@pytest.mark.parametrize(
    "make",
    [
        utils.name_from_base,
        utils.unique_name_from_base,
        lambda b: utils.name_from_base(b, 32, True),
    ],
)
def test_sixteen_threads_never_get_the_same_name(make):
    with ThreadPoolExecutor(16) as pool:
        assert len(set(pool.map(make, ["job"] * 1000))) == 1000


@pytest.mark.parametrize(
    ("base", "stem"),
    [("job", "job"), ("job-", "job"), ("a" * 38 + "-bcd", "a" * 38), ("a" * 80, "a" * 39)],
)
def test_a_base_is_cut_to_fit_and_joined_by_one_hyphen(base, stem):
    name = utils.name_from_base(base)
    assert re.fullmatch(f"{stem}-{STAMP}", name)
    assert utils.base_from_name(name) == stem


def test_formats(monkeypatch):
    monkeypatch.setattr(utils.time, "time", lambda: 1_700_000_000.5)
    assert utils.sagemaker_timestamp() == "2023-11-14-22-13-20-500"
    assert re.fullmatch(r"23111\d-\d{4}", utils.sagemaker_short_timestamp())
    assert re.fullmatch("x{47}-1700000000-[0-9a-f]{4}", utils.unique_name_from_base("x" * 70))
    assert re.fullmatch(f"algo-{STAMP}", utils.name_from_image("host/team/algo:1"))


def test_the_users_random_state_is_left_alone():
    state = random.getstate()
    utils.unique_name_from_base("job")
    assert random.getstate() == state


@pytest.mark.parametrize(
    ("args", "option"), [((None,), "base"), (("--",), "base"), (("job", 20), "max_length")]
)
def test_impossible_names_are_refused(args, option):
    with pytest.raises(OptionError, match=f"^{option}:"):
        utils.name_from_base(*args)


def test_a_digest_is_no_part_of_the_base():
    assert utils.base_name_from_image("host/algo@sha256:0f") == "algo"


def test_helpers_agree_with_v2():
    import sagemaker.s3
    import sagemaker.utils

    from estimators.s3 import s3_path_join

    for image in ("algo", "algo:1", "host:5000/a/algo:1.0-cpu", "host/algo"):
        assert utils.base_name_from_image(image) == sagemaker.utils.base_name_from_image(image)
    for name in ("a", "a-b-260131-0930", "a-2026-01-31-09-30-00-250-001", "a-2026"):
        assert utils.base_from_name(name) == sagemaker.utils.base_from_name(name)
    starts, parts = ["s3://", "s3://b/", "/a", "", None], ["", None, "/", "x", "/y//z/"]
    for *args, slash in itertools.product(starts, parts, parts, [True, False]):
        expected = sagemaker.s3.s3_path_join(*args, with_end_slash=slash)
        assert s3_path_join(*args, with_end_slash=slash) == expected
