"""Which images have smdebug. The expected values were read from the images' Dockerfiles."""

import pytest

from tests.support.cases import IMAGE, case, rule

DEEP_LEARNING = "763104351884.dkr.ecr.us-east-1.amazonaws.com/"
CLASSIC = "683313688378.dkr.ecr.us-east-1.amazonaws.com/"
WITH = """
    pytorch-training:1.3.1-cpu-py3 pytorch-training:1.3-cpu-py3 pytorch-training:2.0.1-gpu-py310
    pytorch-training:1.13.1-gpu-py39-cu117-ubuntu20.04-sagemaker
    tensorflow-training:1.15-gpu-py37 tensorflow-training:2.0.1-cpu-py3
    tensorflow-training:2.12.0-gpu-py310 mxnet-training:1.6.0-cpu-py3 mxnet-training:1.9-gpu-py38
    huggingface-pytorch-training:2.0.0-transformers4.28.1-gpu-py310-cu118-ubuntu20.04
    huggingface-tensorflow-training:2.6.3-transformers4.17.0-gpu-py38-cu112-ubuntu20.04
    sagemaker-xgboost:0.90-2-cpu-py3 sagemaker-xgboost:1.7-1 sagemaker-xgboost:3.2-0
"""
WITHOUT = """
    pytorch-training:1.2.0-cpu-py3 pytorch-training:1.4.0-cpu-py2 pytorch-training:2.1-gpu-py310
    pytorch-training:2.10.0-gpu-py313 pytorch-training:2.3.0-gpu-py311-cu121-ubuntu20.04-ec2
    pytorch-training-arm64:2.7.0-gpu-py312-cu128-ubuntu22.04-ec2
    tensorflow-training:1.14.0-cpu-py3 tensorflow-training:1.15.2-gpu-py27-cu100-ubuntu18.04
    tensorflow-training:2.13-cpu-py310 mxnet-training:1.4.1-cpu-py3 mxnet-training:1.6.0-cpu-py2
    huggingface-pytorch-training:2.1.0-transformers4.36.0-gpu-py310-cu121-ubuntu20.04
    pytorch-training-neuron:1.11.0-neuron-py38-sdk2.4.0-ubuntu20.04
    pytorch-training-neuronx:1.13.1-neuronx-py310-sdk2.15.0-ubuntu20.04
    huggingface-pytorch-training-neuronx:1.13.1-transformers4.34.1-neuronx-py310-sdk2.15.0
    sagemaker-xgboost:0.90-1-cpu-py3 sagemaker-scikit-learn:1.2-1-cpu-py3
"""
UNKNOWN = """
    pytorch-training:2.0.1-gpu-py310-cu121 pytorch-training:1.13.1-cpu-py39-ubuntu20.04-ec2
    tensorflow-training:2.8.0-cpu-py39-ubuntu20.04-e3 tensorflow-training:2.0.0-cpu-py3
    pytorch-training:latest pytorch-training@sha256:0a1b sagemaker-scikit-learn:latest
    pytorch-inference:1.13.1-cpu-py39 autogluon-training:1.3.0-cpu-py311
    smdistributed-modelparallel:2.0.1-gpu-py310-cu121 smdistributed-modelparallel:2.4.1-gpu-py311
    sagemaker-xgboost:3.3-0 xgboost:1 linear-learner:1 sagemaker-pytorch:1.1.0-cpu-py3
"""


def uri_of(name):
    return (CLASSIC if name.startswith("sagemaker-") else DEEP_LEARNING) + name


IMAGES = {
    **dict.fromkeys(map(uri_of, WITH.split()), True),
    **dict.fromkeys(map(uri_of, WITHOUT.split()), False),
    **dict.fromkeys(map(uri_of, UNKNOWN.split())),
    IMAGE: None,
    # Anybody can give a repository AWS's name.
    IMAGE.replace("own:1", "pytorch-training:2.6.0-gpu-py312"): None,
}


@pytest.mark.parametrize(("uri", "has_it"), IMAGES.items())
def test_rules_get_a_warning_only_where_smdebug_is_known_to_be_missing(launcher, uri, has_it):
    plan = launcher.estimator(case("Estimator", image_uri=uri, rules=[rule("overfit")])).plan()
    assert plan.debugger.image_has_smdebug is has_it
    assert ("DBG005" in [found.code for found in plan.findings]) == (has_it is False)


@pytest.mark.parametrize(
    ("kind", "options", "has_it"),
    [
        ("PyTorch", {}, True),
        ("PyTorch", {"framework_version": "2.6", "py_version": "py312"}, False),
        ("PyTorch", {"image_uri": IMAGE}, None),
        ("PyTorch", {"debugger_hook_config": False}, True),
        ("TensorFlow", {}, True),
        ("MXNet", {}, True),
        ("HuggingFace", {}, True),
        ("XGBoost", {}, True),
        ("SKLearn", {}, False),
    ],
)
def test_the_answer_is_for_the_image_that_the_job_runs_in(launcher, kind, options, has_it):
    assert launcher.estimator(case(kind, **options)).plan().debugger.image_has_smdebug is has_it
