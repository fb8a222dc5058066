import functools
import itertools
import subprocess
import sys

import pytest

from estimators._core.images import ImageFacts, is_builtin_algorithm, parse_image, tables
from estimators.exceptions import OptionError
from estimators.image_uris import retrieve

CPU, GPU = "ml.m5.xlarge", "ml.g5.xlarge"
DLC = "763104351884.dkr.ecr.us-east-1.amazonaws.com"
VARIANTS = [
    {},
    *({"instance_type": name} for name in (CPU, GPU, "ml.p4d.24xlarge", "ml.p2.xlarge")),
    *({"instance_type": name} for name in ("ml.c7g.large", "ml.trn1.2xlarge", "ml.inf1.xlarge")),
    {"instance_type": "local"},
    {"instance_type": "local_gpu"},
    {"instance_type": GPU, "distribution": {"smdistributed": {}}},
    {"instance_type": GPU, "container_version": "cu121"},
    {"instance_type": CPU, "accelerator_type": "ml.eia2.medium"},
    {"instance_type": CPU, "version": None},
    {"instance_type": CPU, "py_version": None},
    {"instance_type": CPU, "image_scope": None},
]


@pytest.fixture(scope="module")
def v2():
    from sagemaker import image_uris, utils

    with pytest.MonkeyPatch.context() as patch:
        # v2 reads both from disk on every call.
        for owner, name in (image_uris, "config_for_framework"), (utils, "_botocore_resolver"):
            patch.setattr(owner, name, functools.cache(getattr(owner, name)))
        yield image_uris


def v2_images(v2, name):
    """Yield the arguments and the regions of each image that v2 lists, in every spelling."""

    def spellings(entries, holder):
        aliases = holder.get("version_aliases", {})
        for spelling in sorted({*entries, *aliases} - {"version_aliases"}):
            if node := entries.get(aliases.get(spelling, spelling)):
                yield spelling, node

    config = v2.config_for_framework(name)
    for scope in config.get("scope", config):
        listing = config.get(scope, config)
        for version, node in spellings(listing["versions"], listing):
            for base, leaf in spellings(node, node) if name == "huggingface" else [(None, node)]:
                for py in leaf.get("py_versions") or [None] if "repository" in leaf else leaf:
                    arguments = {
                        "framework": "pytorch" if name == "pytorch-neuron" else name,
                        "version": version,
                        "py_version": py,
                        "base_framework_version": base,
                        "image_scope": scope,
                    }
                    yield arguments, sorted(leaf.get(py, leaf)["registries"])


def answer(function, arguments):
    try:
        return function(**arguments)
    except (ValueError, KeyError, UnboundLocalError):
        return None


def is_left_out(uri):
    # The first is not built. The second is v2 writing the missing version into the tag.
    return "huggingface-pytorch-inference-neuron" in uri or "transformersNone" in uri


@pytest.mark.parametrize("name", tables.names())
def test_every_answer_of_v2_is_ours(v2, name):
    seen_regions = set()
    for image, regions in v2_images(v2, name):
        answered = []
        for variant in VARIANTS:
            arguments = image | {"region": regions[-1]} | variant
            expected = answer(v2.retrieve, arguments)
            if expected and not is_left_out(expected):
                assert retrieve(**arguments) == expected, arguments
                answered.append(arguments)
        assert answered, image
        for region in regions:
            arguments = answered[0] | {"region": region}
            if expected := answer(v2.retrieve, arguments):
                assert retrieve(**arguments) == expected, arguments
                seen_regions.add(region)
    assert "us-west-2" in seen_regions


def test_every_row_resolves_in_every_region_it_lists():
    types = {"gpu": GPU, "gpu-cuda11": "ml.p4d.24xlarge", "trn": "ml.trn1.2xlarge"}
    for name in tables.names():
        for scope_name, scope in tables.load(name).scopes.items():
            for row in scope.rows:
                for processor, (region, account) in itertools.product(
                    row.tags, row.accounts.items()
                ):
                    uri = retrieve(
                        name,
                        region,
                        row.versions[-1],
                        next(iter(row.pythons), None),
                        types.get(processor, CPU),
                        image_scope=scope_name,
                        base_framework_version=next(iter(row.bases), None),
                    )
                    assert uri.startswith(f"{account}.dkr.ecr.{region}.")
                    assert f"/{row.repository}:" in uri


def training(framework="pytorch", version="2.6", **options):
    defaults = {"region": "us-east-1", "instance_type": GPU, "image_scope": "training"}
    return retrieve(framework, version=version, **defaults | options)


@pytest.mark.parametrize(
    ("options", "image"),
    [
        ({"version": "2.10"}, "pytorch-training:2.10-gpu-py313"),
        ({"version": "2.13"}, "pytorch:2.13-cu133-amzn2023-sagemaker"),
        ({"version": "2.12.1"}, "pytorch:2.12.1-cu130-amzn2023-sagemaker"),
        ({"version": "2.11", "instance_type": CPU}, "pytorch:2.11-cpu-amzn2023-sagemaker"),
        (
            {"version": "2.7", "instance_type": "ml.trn1.2xlarge"},
            "pytorch-training-neuronx:2.7.0-neuronx-py310-sdk2.25.0-ubuntu22.04",
        ),
        ({"version": None}, "pytorch-training:2.8.0-gpu-py312"),
        ({"version": "1.6.0"}, "pytorch-training:1.6.0-gpu-py36"),
        ({"version": "2.5.0"}, "pytorch-training:2.5-gpu-py311"),
        ({"framework": "tensorflow", "version": "1.15.2"}, "tensorflow-training:1.15.2-gpu-py37"),
        (
            {"image_scope": "inference", "serverless_inference_config": {}, "instance_type": None},
            "pytorch-inference:2.6-cpu-py312",
        ),
        (
            {"version": "1.11", "instance_type": "ml.trn1.2xlarge", "sdk_version": "sdk2.3.0"},
            "pytorch-training-neuron:1.11-neuron-py38-sdk2.3.0-ubuntu20.04",
        ),
    ],
)
def test_newer_versions_and_arguments_left_out(options, image):
    assert training(**options) == f"{DLC}/{image}"


def test_a_built_in_algorithm_answers_for_any_version():
    assert retrieve("kmeans", "us-east-1", "latest").endswith("/kmeans:1")


@pytest.mark.parametrize(
    ("region", "suffix"),
    [
        ("cn-north-1", "amazonaws.com.cn"),
        ("us-gov-west-1", "amazonaws.com"),
        ("us-iso-east-1", "c2s.ic.gov"),
        ("eusc-de-east-1", "amazonaws.eu"),
    ],
)
def test_the_host_follows_the_partition(region, suffix):
    assert f".dkr.ecr.{region}.{suffix}/" in training(version="2.10", region=region)


HUGGINGFACE = {"framework": "huggingface", "version": "4.28"}


@pytest.mark.parametrize(
    ("options", "option", "hint"),
    [
        ({"framework": "pytroch"}, "framework", "pytorch"),
        ({"framework": "../pytorch"}, "framework", "image_uri"),
        ({"version": "9.0"}, "version", "2.12.1 or 2.13.0, or name an image with image_uri"),
        ({"version": "2.2.7"}, "version", "2.2.0, 2.3.0"),
        ({"version": "newest"}, "version", "2.13.0"),
        ({"version": 2.10}, "version", "Quote"),
        ({"framework": "xgboost", "version": "1.0"}, "version", "1.0-1"),
        ({"version": "2.3", "instance_type": "ml.trn1.2xlarge"}, "version", "1.11.0, 2.6.0"),
        (
            {"image_scope": "inference", "instance_type": "ml.trn1.2xlarge"},
            "instance_type",
            "Trainium",
        ),
        ({"py_version": "py38"}, "py_version", "py312"),
        (HUGGINGFACE, "base_framework_version", "pytorch2.0.0"),
        (HUGGINGFACE | {"base_framework_version": "pytorch1"}, "base_framework_version", "2.0.0"),
        (
            HUGGINGFACE | {"base_framework_version": "pytorch2.0", "instance_type": CPU},
            "instance_type",
            "gpu type",
        ),
        ({"instance_type": None}, "instance_type", "none was given"),
        ({"instance_type": "g5.xlarge"}, "instance_type", "ml.g5.xlarge"),
        ({"instance_type": "ml.p2.xlarge"}, "instance_type", "newer GPU"),
        ({"framework": "mxnet", "instance_type": "ml.trn1.2xlarge"}, "instance_type", "Trainium"),
        ({"framework": "kmeans", "instance_type": "ml.c7g.large"}, "instance_type", "Graviton"),
        ({"region": "us-esat-1"}, "region", "us-east-1"),
        ({"region": None}, "region", "image_uri"),
        ({"image_scope": None}, "image_scope", "'training'"),
        ({"image_scope": "train"}, "image_scope", "'training'"),
        ({"container_version": "cu121"}, "container_version", "Drop it"),
        ({"model_id": "a-model"}, "model_id", "JumpStart is not built"),
        ({"training_compiler_config": object()}, "training_compiler_config", "not built"),
        ({"inference_tool": "neuronx"}, "inference_tool", "not built"),
    ],
)
def test_an_error_is_short_and_names_the_argument(options, option, hint):
    with pytest.raises(OptionError) as caught:
        training(**options)
    assert caught.value.option == option
    assert hint in str(caught.value)
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize(
    ("uri", "facts", "builtin"),
    [
        (f"{DLC}/pytorch-training:2.3-gpu-py311", ("pytorch", "2.3", "py311"), False),
        (
            f"{DLC}/pytorch-training:2.1.0-gpu-py310-cu121-ubuntu20.04-sagemaker@sha256:0a",
            ("pytorch", "2.1.0", "py310"),
            False,
        ),
        (f"{DLC}/tensorflow-inference:2.19.0-cpu", ("tensorflow", "2.19.0", None), False),
        (f"{DLC}/mxnet-training:1.9.0-cpu-py38", ("mxnet", "1.9.0", "py38"), False),
        (
            f"{DLC}/huggingface-pytorch-training:2.0.0-transformers4.28.1-gpu-py310-cu118",
            ("huggingface", "4.28.1", "py310", "pytorch2.0.0"),
            False,
        ),
        (retrieve("sklearn", "cn-north-1", "1.2-1"), ("sklearn", "1.2-1", "py3"), False),
        (retrieve("xgboost", "us-east-1", "1.7-1"), ("xgboost", "1.7-1", None), True),
        (retrieve("xgboost", "us-east-1", "latest"), None, True),
        (retrieve("linear-learner", "eu-west-1"), None, True),
        (retrieve("debugger", "eu-west-1"), None, False),
        (f"{DLC}/pytorch-training@sha256:0a", None, False),
        ("123456789012.dkr.ecr.us-east-1.amazonaws.com/pytorch-training:2.3-py311", None, False),
        ("123456789012.dkr.ecr.us-east-1.amazonaws.com/kmeans:1", None, False),
        ("pytorch:2.3", None, False),
    ],
)
def test_only_images_of_aws_are_recognised(uri, facts, builtin):
    assert parse_image(uri) == (facts and ImageFacts(*facts))
    assert is_builtin_algorithm(uri) is builtin


def test_importing_loads_no_library():
    code = (
        "import sys, estimators.image_uris, estimators._core.images;"
        "print({'botocore', 'packaging', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
