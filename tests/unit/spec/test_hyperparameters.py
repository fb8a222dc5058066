import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from estimators._core.hyperparameters import decode, encode, script_arguments

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(VALUES)
def test_a_value_reaches_the_script_however_often_it_is_encoded(value):
    assert decode(encode(encode({"key": value}))["key"]) == value


def test_an_array_is_a_list_with_the_digits_that_were_written():
    values = {"a": np.array([[1, 2]]), "b": np.array([0.1], dtype="float32")}
    assert encode(values) == {"a": "[[1, 2]]", "b": "[0.1]"}


def test_script_arguments_are_sorted_and_leave_out_the_toolkits_own():
    sent = encode({"name": "a b", "n": 1, "on": False, "sagemaker_program": "train.py"})
    assert script_arguments(sent) == ["-n", "1", "--name", "a b", "--on", "False"]
