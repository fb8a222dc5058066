import json

import pytest

from estimators.debugger import DebuggerHookConfig, TensorBoardOutputConfig
from estimators.estimator import Estimator
from estimators.exceptions import EstimatorsWarning, NoJobError, OptionError
from estimators.huggingface import HuggingFace
from estimators.instance_group import InstanceGroup
from estimators.mxnet import MXNet
from estimators.pytorch import PyTorch
from estimators.sklearn import SKLearn
from estimators.tensorflow import TensorFlow
from estimators.xgboost import XGBoost
from tests.support.launching import IMAGE, common, generic, operations, pytorch

pytestmark = pytest.mark.usefixtures("project")

ON = {"enabled": True}
SCRIPT = {"entry_point": "train.py"}
TORCH = {**SCRIPT, "framework_version": "2.6"}
CPU = {"instance_type": "ml.m5.large"}
GROUPS = [InstanceGroup("cpu", "ml.m5.large", 1), InstanceGroup("gpu", "ml.g5.xlarge", 2)]
MANY = {
    "instance_count": 2,
    "volume_size": 99,
    "max_run": 600,
    "use_spot_instances": True,
    "max_wait": 1200,
    "max_pending_time": 1800,
    "max_retry_attempts": 2,
    "input_mode": "FastFile",
    "output_path": "s3://data-bucket/out",
    "output_kms_key": "key",
    "checkpoint_s3_uri": "s3://data-bucket/checkpoints",
    "checkpoint_local_path": "/opt/ml/c",
    "environment": {"A": "b"},
    "tags": {"team": "vision"},
    "subnets": ["subnet-1"],
    "security_group_ids": ["sg-1"],
    "model_uri": "s3://data-bucket/model.tar.gz",
    "metric_definitions": [{"Name": "loss", "Regex": "loss=(.+)"}],
    "encrypt_inter_container_traffic": True,
    "enable_network_isolation": True,
    "enable_remote_debug": True,
    "enable_infra_check": True,
    "disable_output_compression": True,
    "disable_profiler": True,
    "tensorboard_output_config": TensorBoardOutputConfig("s3://data-bucket/tb", "/opt/ml/tb"),
    "distribution": {"torch_distributed": ON},
}
JOBS = {
    "own image": (Estimator, {"image_uri": IMAGE, "container_entry_point": ["python", "a.py"]}),
    "own image, script": (Estimator, {"image_uri": IMAGE, **SCRIPT}),
    "own image, isolated folder": (
        Estimator,
        {"image_uri": IMAGE, **SCRIPT, "source_dir": "src", "enable_network_isolation": True},
    ),
    "pytorch": (PyTorch, {**TORCH, **MANY}),
    "pytorch, own image": (PyTorch, {**SCRIPT, "image_uri": IMAGE}),
    "pytorch, hook": (
        PyTorch,
        {**TORCH, "debugger_hook_config": DebuggerHookConfig(hook_parameters={"a": "1"})},
    ),
    "pytorch, groups": (
        PyTorch,
        {
            **TORCH,
            "instance_type": None,
            "instance_groups": GROUPS,
            "distribution": {"mpi": ON, "instance_groups": GROUPS[1:]},
        },
    ),
    "pytorch, preferences": (
        PyTorch,
        {**TORCH, "instance_type": None, "instance_preferences": ["ml.g5.xlarge", "ml.g6.xlarge"]},
    ),
    "pytorch, ddp": (
        PyTorch,
        {
            **SCRIPT,
            "framework_version": "2.0.0",
            "instance_type": "ml.p4d.24xlarge",
            "distribution": {"pytorchddp": ON},
        },
    ),
    "tensorflow": (
        TensorFlow,
        {**SCRIPT, "framework_version": "2.19", "distribution": {"parameter_server": ON}},
    ),
    "mxnet": (MXNet, {**SCRIPT, "framework_version": "1.9", "distribution": {"mpi": ON}}),
    "huggingface": (
        HuggingFace,
        {**SCRIPT, "transformers_version": "4.36", "pytorch_version": "2.1"},
    ),
    "sklearn": (SKLearn, {**SCRIPT, **CPU, "framework_version": "1.2-1"}),
    "xgboost": (XGBoost, {**SCRIPT, **CPU, "framework_version": "1.7-1"}),
    "xgboost, built in": (XGBoost, {**CPU, "framework_version": "1.7-1"}),
}


@pytest.mark.parametrize(("cls", "options"), JOBS.values(), ids=JOBS)
@pytest.mark.new_botocore
def test_attach_then_fit_sends_the_same_job(aws, cls, options):
    values = {"epochs": 3, "name": "a b", "text": "3", "flag": False, "layers": [1, 2]}
    estimator = cls(**{**common(aws), "hyperparameters": values, **options})
    estimator.fit("s3://data-bucket/train", wait=False, job_name="job-a")

    attached = cls.attach("job-a", estimator.sagemaker_session)
    attached.fit("s3://data-bucket/train", wait=False, job_name="job-b")

    # All that is named after the job moves on, but for the code, which stays where it is.
    expected = json.dumps(aws.requests[0]).replace("job-a", "job-b")
    assert aws.requests[1] == json.loads(expected.replace("job-b/source", "job-a/source"))


@pytest.mark.new_botocore
def test_attach_returns_at_once_with_the_settings(aws):
    aws.next_job(polls=None)
    pytorch(aws, **MANY, hyperparameters={"n": 3}).fit(wait=False, job_name="running")
    aws.calls.clear()
    attached = PyTorch.attach("running")
    assert operations(aws) == ["DescribeTrainingJob", "ListTags"]
    for name in ("environment", "checkpoint_s3_uri", "distribution", "max_wait"):
        assert getattr(attached, name) == MANY[name]
    assert (attached.framework_version, attached.entry_point) == ("2.6", "train.py")
    assert attached.hyperparameters()["n"] == "3"
    assert attached.latest_training_job.name == "running"


def test_model_data_of_a_running_job_waits_for_it(aws):
    aws.next_job(polls=3)
    generic(aws, output_path="s3://data-bucket/out").fit(wait=False, job_name="running")
    attached = Estimator.attach("running", aws.session())
    assert attached.model_data == "s3://data-bucket/out/running/output/model.tar.gz"
    assert attached.latest_training_job.describe()["TrainingJobStatus"] == "Completed"


def test_an_unknown_job_is_named_with_its_region(aws):
    with pytest.raises(NoJobError, match="'typo' in us-east-1"):
        Estimator.attach("typo")


@pytest.mark.parametrize("name", [None, "", 7])
def test_attach_needs_a_name(name):
    with pytest.raises(OptionError, match="training_job_name"):
        Estimator.attach(name)


def test_another_frameworks_job_is_refused(aws):
    pytorch(aws).fit(wait=False, job_name="torch")
    with pytest.raises(OptionError, match="pytorch image"):
        TensorFlow.attach("torch")


def test_attach_does_without_the_right_to_list_tags(aws):
    generic(aws, tags={"a": "b"}).fit(wait=False, job_name="tagged")
    aws.fail_next("ListTags", "AccessDeniedException")
    with pytest.warns(EstimatorsWarning, match="no tags"):
        assert Estimator.attach("tagged").tags is None
