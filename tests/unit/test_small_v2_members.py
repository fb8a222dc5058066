"""Members of v2's classes that programs read, though nothing here needs them."""

import pytest

from estimators import Session
from estimators.parameter import CategoricalParameter, ContinuousParameter, IntegerParameter
from tests.support.launching import pytorch


def test_a_range_tells_its_kind_and_its_class_keeps_its_name():
    ranges = [ContinuousParameter(1, 2), IntegerParameter(1, 2), CategoricalParameter([1])]
    assert [one.__name__ for one in ranges] == ["Continuous", "Integer", "Categorical"]
    assert repr(ranges[1]).startswith("IntegerParameter(")


def test_a_session_has_no_local_config_until_it_is_given_one():
    assert Session().config is None


def test_opening_studio_is_said_to_be_missing(project):
    with pytest.raises(AttributeError, match="Studio is a v2 feature that is not built here"):
        pytorch().get_app_url("tensorboard")
