"""After `attach()` the decision is true of the job, and follows later changes."""

import pytest

from estimators.debugger import DebuggerHookConfig
from estimators.estimator import Estimator
from estimators.pytorch import PyTorch
from tests.support.cases import ON, case, class_of, rule, team_hook
from tests.support.debugger_matrix import OF_EACH_ROW

SAVED = {"checkpoint_s3_uri": "s3://data-bucket/saved"}
LAUNCHED = sorted(OF_EACH_ROW.keys() - {2})


@pytest.fixture
def attached(launcher):
    def attach(job, package="estimators", cls=None):
        name = launcher.fit(launcher.estimator(job, package))["TrainingJobName"]
        session = launcher.session(job, "estimators")
        return (cls or class_of(job.kind, "estimators")).attach(name, session)

    return attach


def codes(plan):
    return [found.code for found in plan.findings]


@pytest.mark.parametrize("package", ["estimators", "sagemaker"])
@pytest.mark.parametrize("row", LAUNCHED)
def test_an_attached_job_has_the_decision_of_its_launch(launcher, attached, row, package):
    pytest.importorskip(package)
    plan = attached(OF_EACH_ROW[row], package).plan()
    sent = launcher.fake.requests[-1]
    assert plan.debugger == launcher.estimator(OF_EACH_ROW[row]).plan().debugger
    assert plan.request.get("DebugHookConfig") == sent.get("DebugHookConfig")
    assert "DBG002" not in codes(plan)


@pytest.mark.parametrize(
    ("job", "row"),
    [
        (case(**SAVED, distribution={"torch_distributed": ON}), 5),
        (case(**SAVED, distribution={"smdistributed": {"dataparallel": ON}}), 5),
        (case("TensorFlow", **SAVED, distribution={"mpi": ON}), 5),
        (case("MXNet", **SAVED, distribution={"parameter_server": ON}), 5),
        (case(where={"defaults": team_hook(False)}), 1),
        (case(where={"defaults": team_hook(False)}, debugger_hook_config=True), 6),
        (case(rules=[rule("overfit")]), 6),
        (case(rules=[rule("vanishing_gradient")]), 6),
        (case(debugger_hook_config=DebuggerHookConfig(hook_parameters={"save_interval": "5"})), 6),
        # A description does not tell these from a job for which nothing was given.
        (case(debugger_hook_config=True), 7),
        (case(**SAVED, instance_count=2, debugger_hook_config=False), 5),
    ],
)
def test_an_attached_job_is_launched_again_with_the_same_hook(launcher, attached, job, row):
    plan = attached(job).plan()
    sent = launcher.fake.requests[-1]
    assert plan.debugger.row == row
    for member in ("DebugHookConfig", "DebugRuleConfigurations"):
        assert plan.request.get(member) == sent.get(member)


@pytest.mark.parametrize(
    ("before", "changes", "after", "is_dropped"),
    [
        (5, {"checkpoint_s3_uri": None}, 7, False),
        (5, {"debugger_hook_config": False}, 1, False),
        (7, {"instance_count": 2, **SAVED}, 5, False),
        (7, {"debugger_hook_config": True}, 6, False),
        (7, {"output_path": "s3://code-bucket/new"}, 7, False),
        (6, {"instance_count": 2, **SAVED}, 5, True),
        (1, {"instance_count": 2}, 1, False),
        (1, {"debugger_hook_config": None}, 7, False),
    ],
)
def test_a_later_change_is_decided_afresh(attached, before, changes, after, is_dropped):
    estimator = attached(OF_EACH_ROW[before])
    for name, value in changes.items():
        setattr(estimator, name, value)
    plan = estimator.plan()
    assert (plan.debugger.row, "DBG002" in codes(plan)) == (after, is_dropped)


def test_an_edit_of_the_attached_hook_is_a_request(attached):
    estimator = attached(OF_EACH_ROW[7])
    estimator.debugger_hook_config.hook_parameters = {"save_interval": "5"}
    plan = estimator.plan()
    assert plan.debugger.row == 6
    assert plan.request["DebugHookConfig"]["HookParameters"] == {"save_interval": "5"}


def test_a_class_that_row_5_exempts_keeps_the_hook_off(attached):
    assert attached(OF_EACH_ROW[5], cls=Estimator).plan().debugger.row == 1


def test_a_hook_that_v2_sent_despite_row_5_is_dropped_with_a_warning(attached):
    pytest.importorskip("sagemaker")
    estimator = attached(case(**SAVED, instance_count=2), "sagemaker")
    assert estimator.debugger_hook_config
    plan = estimator.plan()
    assert (plan.debugger.row, "DBG002" in codes(plan)) == (5, True)


def test_a_subclass_keeps_its_word(attached):
    class Quiet(PyTorch):
        def _validate_and_set_debugger_configs(self):
            super()._validate_and_set_debugger_configs()
            self.debugger_hook_config = False

    decision = attached(OF_EACH_ROW[7], cls=Quiet).plan().debugger
    assert str(decision) == "off (opted-out): Quiet switches it off."
