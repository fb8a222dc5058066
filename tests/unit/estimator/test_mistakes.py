import pytest

from estimators.debugger import CollectionConfig, DebuggerHookConfig, Rule, rule_configs
from estimators.exceptions import OptionError
from estimators.guards import NotFinite
from estimators.inputs import TrainingInput
from estimators.pytorch import PyTorch
from tests.support.launching import generic, only_finding, pytorch

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize("collections", [["losses"], CollectionConfig("losses")])
def test_wrong_collections_name_their_option(aws, collections):
    hook = DebuggerHookConfig(collection_configs=collections)
    assert only_finding(generic(debugger_hook_config=hook)).option == "debugger_hook_config"
    with pytest.raises(OptionError, match="collections_to_save"):
        Rule.sagemaker(rule_configs.overfit(), collections_to_save=collections)
    launched = generic(aws)
    launched.fit(wait=False)
    launched.debugger_hook_config.collection_configs = collections
    assert "CollectionConfig" in only_finding(launched).fix


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"guards": [NotFinite]}, "NotFinite(...)"),
        ({"rules": [rule_configs.overfit()]}, "Rule.sage"),
    ],
)
def test_a_half_made_object_says_what_is_missing(options, fix):
    assert fix in only_finding(generic(**options)).fix


def test_a_bare_seed_is_no_shuffle_config():
    with pytest.raises(OptionError, match="ShuffleConfig"):
        TrainingInput("s3://abc/train", shuffle_config=5)


@pytest.mark.parametrize("more", ["s3://abc/v", TrainingInput("s3://abc/v"), {"v": "s3://abc/v"}])
def test_a_second_channel_in_the_place_of_wait_launches_nothing(aws, more):
    with pytest.raises(OptionError, match="one mapping"):
        generic(aws).fit("s3://abc/train", more)
    assert aws.calls == []


def test_a_local_job_with_a_bare_path_is_told_of_file_uris():
    assert "file://" in only_finding(pytorch(instance_type="local"), "src").fix


def test_an_override_that_is_never_called_is_named():
    class Staged(PyTorch):
        def _stage_user_code_in_s3(self):
            raise AssertionError

    finding = only_finding(pytorch(cls=Staged))
    assert (finding.option, finding.severity) == ("_stage_user_code_in_s3", "warning")
