"""The decision tells of the request that is sent, however that came about."""

import pytest

from estimators.pytorch import PyTorch
from tests.support.launching import pytorch

pytestmark = pytest.mark.usefixtures("project")


def test_an_overridden_image_is_the_one_whose_smdebug_counts():
    newer = {"TrainingImage": pytorch().training_image_uri()}
    older = pytorch(framework_version="2.0.1")
    assert older.plan().debugger.image_has_smdebug
    older.request_overrides = {"AlgorithmSpecification": newer}
    assert older.plan().debugger.image_has_smdebug is False


def test_an_override_that_sends_no_hook_leaves_it_off():
    overrides = {"DebugHookConfig": {"LocalPath": None}}
    decision = pytorch(debugger_hook_config=False, request_overrides=overrides).plan().debugger
    assert (decision.enabled, decision.row) == (False, 1)


def test_a_subclass_that_skips_the_table_is_not_blamed_for_the_users_word():
    class Skips(PyTorch):
        def _validate_and_set_debugger_configs(self):
            pass

    assert pytorch(cls=Skips, debugger_hook_config=False).plan().debugger.row == 1


def test_attach_does_not_run_an_override_before_a_launch_has_prepared_for_it(aws):
    class Reads(PyTorch):
        def _validate_and_set_debugger_configs(self):
            super()._validate_and_set_debugger_configs()
            self.rule_count = len(self.debugger_rules)

    pytorch(aws).fit(job_name="plain", wait=False)
    assert Reads.attach("plain", aws.session()).plan().debugger.row == 7


def test_an_attached_local_job_keeps_the_default_row():
    estimator = pytorch(instance_type="local")
    estimator.fit(logs=False)
    assert PyTorch.attach(estimator.latest_training_job.name).plan().debugger.row == 7
