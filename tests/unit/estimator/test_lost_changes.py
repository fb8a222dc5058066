"""Changes that would not reach the job are named, and harmless ones are not."""

import copy
import gc
import threading
import weakref

import numpy as np
import pytest

from estimators.exceptions import EstimatorsWarning
from estimators.pytorch import PyTorch
from tests.support.launching import codes, generic, only_finding, pytorch

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    ("option", "value", "edit"),
    [
        ("hyperparameters", {"lr": 1}, lambda given: given.update(lr=2)),
        ("hyperparameters", {"lr": 1}, lambda given: given.update(lr=True)),
        ("hyperparameters", {}, lambda given: given.update(lr=None)),
        ("hyperparameters", {"a": {"b": [1]}}, lambda given: given["a"]["b"].append(2)),
        ("hyperparameters", {"a": ([1],)}, lambda given: given["a"][0].clear()),
        ("environment", {"A": "1", "B": "2"}, lambda given: given.pop("A")),
        ("tags", {"team": "a"}, lambda given: given.update(team="b")),
        ("tags", [{"Key": "k", "Value": "a"}], lambda given: given[0].update(Value="b")),
        ("dependencies", [], lambda given: given.append("src")),
        ("distribution", {}, lambda given: given.update(mpi={"enabled": True})),
    ],
)
def test_an_edit_after_the_constructor_is_a_warning(option, value, edit):
    estimator = pytorch(**{option: value})
    before = estimator.plan(job_name="j")
    edit(value)
    finding = only_finding(estimator)
    assert (finding.code, finding.severity, finding.option) == ("OPT011", "warning", option)
    assert (before.findings, before.request) == ([], estimator.plan(job_name="j").request)


def test_a_sweep_that_edits_its_dict_is_warned_at_each_launch(aws):
    settings = {"lr": 1}
    estimator = pytorch(aws, hyperparameters=settings)
    estimator.fit(wait=False)
    for settings["lr"] in (2, 3):
        with pytest.warns(EstimatorsWarning, match="OPT011 hyperparameters.*set_hyperparameters"):
            estimator.fit(wait=False)


@pytest.mark.parametrize("wrap", [lambda shared: shared, lambda shared: {"optimizer": shared}])
def test_an_edit_for_a_later_estimator_is_fine_even_if_that_one_is_gone(wrap):
    shared = {"lr": 0}
    sweep = [pytorch(hyperparameters=wrap(shared)) for shared["lr"] in (1, 2, 3)]
    assert [codes(estimator) for estimator in sweep] == [[], [], []]
    shared["lr"] = 4
    assert [codes(estimator) for estimator in sweep] == [[], [], ["OPT011"]]
    del sweep[1:]
    gc.collect()
    assert codes(sweep[0]) == []


def test_one_dict_for_two_options_is_named_for_both():
    shared = {"A": "1"}
    estimator = pytorch(environment=shared, hyperparameters=shared)
    shared["A"] = "2"
    assert {f.option for f in estimator.plan().findings} == {"environment", "hyperparameters"}


def test_an_edit_that_the_estimator_was_told_of_is_fine():
    settings, variables, tags = {"lr": 1}, {"A": "1"}, {"team": "a"}
    estimator = pytorch(hyperparameters=settings, environment=variables, tags=tags)
    settings["lr"], variables["A"], tags["team"] = 2, "2", "b"
    estimator.set_hyperparameters(**settings)
    estimator.environment["A"] = "2"
    estimator.tags = None
    assert codes(estimator) == []
    settings["epochs"] = 3
    assert codes(estimator) == ["OPT011"]


def test_values_that_do_not_compare_plainly_are_no_edit():
    settings = {"nan": float("nan"), "array": np.arange(3), "name": "ab", "list": [1]}
    estimator = generic(hyperparameters=settings)
    settings.update(name="".join("ab"), list=[1])
    assert "OPT011" not in codes(estimator)


def test_watching_neither_keeps_an_estimator_alive_nor_breaks_a_deep_copy():
    settings = {"lr": 1}
    estimator = pytorch(hyperparameters=settings)
    settings["lock"] = threading.Lock()
    assert (codes(copy.deepcopy(estimator)), codes(estimator)) == ([], ["OPT011"])
    reference = weakref.ref(estimator)
    del estimator
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("use_spot_instance", "use_spot_instances"),
        ("debuger_hook_config", "debugger_hook_config"),
        ("train_instance_type", "instance_type"),
    ],
)
def test_an_attribute_that_misses_an_option_is_a_warning(written, meant):
    estimator = pytorch()
    setattr(estimator, written, True)
    finding = only_finding(estimator)
    assert (finding.code, finding.severity) == ("OPT012", "warning")
    assert (finding.option, finding.fix) == (written, f"Set {meant}.")


def test_other_attributes_are_the_users(aws):
    estimator = pytorch(aws)
    estimator.fit(wait=False)
    estimator.owner = estimator._max_runs = estimator.model_dir = "mine"
    assert codes(estimator) == []


def test_a_subclass_may_have_any_attribute_that_it_reads():
    class Team(PyTorch):
        def __init__(self, **options):
            super().__init__(**options)
            self.instance_types = ["ml.g5.xlarge"]
            self.use_spot_instance = True

        @property
        def fallbacks(self):
            return self.instance_types[1:]

    assert only_finding(pytorch(cls=Team)).option == "use_spot_instance"
