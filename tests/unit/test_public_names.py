"""A name is kept for good once it is released, so adding one is a decision made here."""

import importlib
import pkgutil

import pytest

import estimators
from estimators.estimator import EstimatorBase

PUBLIC = {
    "": "LocalSession Session TrainingInput __version__ get_execution_role",
    ".debugger": """
        DEBUGGER_FLAG CollectionConfig DataloaderProfilingConfig DebuggerHookConfig
        DetailedProfilingConfig FrameworkProfile HorovodProfilingConfig Profiler ProfilerConfig
        ProfilerRule PythonProfiler PythonProfilingConfig Rule RuleBase
        SMDataParallelProfilingConfig TensorBoardOutputConfig cProfileTimer
        get_default_profiler_processing_job get_rule_container_image_uri rule_configs
    """,
    ".debugger.debugger": """
        DEBUGGER_FLAG CollectionConfig DebuggerHookConfig ProfilerRule Rule RuleBase
        TensorBoardOutputConfig get_default_profiler_processing_job get_rule_container_image_uri
    """,
    ".debugger.decision": "",
    ".debugger.framework_profile": "FrameworkProfile",
    ".debugger.metrics_config": """
        DataloaderProfilingConfig DetailedProfilingConfig HorovodProfilingConfig MetricsConfigBase
        PythonProfilingConfig SMDataParallelProfilingConfig StepRange TimeRange
    """,
    ".debugger.profiler": "Profiler",
    ".debugger.profiler_config": "ProfilerConfig",
    ".debugger.rule_configs": """
        ActionList BatchSize CPUBottleneck Email GPUMemoryIncrease IOBottleneck LoadBalancing
        LowGPUUtilization MaxInitializationTime OverallSystemUsage ProfilerReport SMS StepOutlier
        StopTraining actions all_zero check_input_images class_imbalance confusion
        create_xgboost_report dead_relu debugger_rules exploding_tensor
        feature_importance_overweight get_collection is_valid_action_object loss_not_decreasing
        nlp_sequence_ratio overfit overtraining poor_weight_initialization profiler_rules
        saturated_activation similar_across_runs stalled_training_rule tensor_variance tree_depth
        unchanged_tensor vanishing_gradient weight_update_ratio
    """,
    ".debugger.utils": "PythonProfiler cProfileTimer",
    ".estimator": "Estimator EstimatorBase Framework",
    ".exceptions": """
        AWSError CapacityError CheckError EstimatorsError EstimatorsWarning NoJobError OptionError
        UnexpectedStatusException
    """,
    ".huggingface": "HuggingFace",
    ".huggingface.estimator": "HuggingFace",
    ".image_uris": "retrieve",
    ".inputs": "FileSystemInput ShuffleConfig TrainingInput",
    ".instance_group": "InstanceGroup",
    ".local": "LocalSession",
    ".local.local_session": "LocalSession",
    ".mxnet": "MXNet",
    ".mxnet.estimator": "MXNet",
    ".pytorch": "PyTorch",
    ".pytorch.estimator": "PyTorch",
    ".s3": "S3Downloader S3Uploader parse_s3_url s3_path_join",
    ".session": "FileSystemInput Session ShuffleConfig TrainingInput get_execution_role",
    ".session_settings": "SessionSettings",
    ".sklearn": "SKLearn",
    ".sklearn.estimator": "SKLearn",
    ".tensorflow": "TensorFlow",
    ".tensorflow.estimator": "TensorFlow",
    ".testing": "FakeSageMaker sagemaker_mock",
    ".utils": """
        base_from_name base_name_from_image name_from_base name_from_image
        sagemaker_short_timestamp sagemaker_timestamp unique_name_from_base
    """,
    ".xgboost": "XGBoost",
    ".xgboost.estimator": "XGBoost",
}
METHODS = """
    attach disable_profiling disable_remote_debug enable_default_profiling enable_network_isolation
    enable_remote_debug fit get_remote_debug_config get_vpc_config hyperparameters
    latest_job_debugger_artifacts_path latest_job_profiler_artifacts_path
    latest_job_tensorboard_artifacts_path logs model_data plan set_hyperparameters
    training_image_uri update_profiler
"""


def test_every_public_module_is_listed():
    names = [module.name for module in pkgutil.walk_packages(estimators.__path__, "estimators.")]
    assert {"", *(n.removeprefix("estimators") for n in names if "._" not in n)} == set(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_exports_its_listed_names_and_no_others(name):
    module = importlib.import_module(f"estimators{name}")
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert [export for export in module.__all__ if not hasattr(module, export)] == []


def test_an_estimator_has_its_listed_methods_and_no_others():
    assert [name for name in dir(EstimatorBase) if not name.startswith("_")] == METHODS.split()
