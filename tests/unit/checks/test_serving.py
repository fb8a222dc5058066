"""A serving script is read as a training script is, for the server of its image."""

from pkgutil import resolve_name

import pytest

from estimators.sklearn import SKLearn
from tests.support.launching import IMAGE, ROLE, pytorch, write

MODELS = {
    "SKLearn": {"framework_version": "1.2-1"},
    "XGBoost": {"framework_version": "1.7-1"},
    "PyTorch": {"framework_version": "2.6"},
    "TensorFlow": {"framework_version": "2.16"},
    "MXNet": {"framework_version": "1.9.0", "py_version": "py38"},
    "HuggingFace": {
        "transformers_version": "4.26",
        "pytorch_version": "1.13",
        "py_version": "py39",
    },
}
MAIN = "if __name__ == '__main__':\n "
WARNING, NOTE = [("SCR014", "warning")], [("SCR015", "note")]


def defines(*names):
    return "".join(f"def {name}(*arguments): ...\n" for name in names)


def said(plan):
    return [(finding.code, finding.severity) for finding in plan.findings]


def served(project, kind, script, name="inference.py", **options):
    write(project, {name: script})
    options = {"entry_point": name, **MODELS[kind], **options}
    build = resolve_name(f"estimators.{kind.lower()}.{kind}Model")
    model = build(model_data="s3://data-bucket/model.tar.gz", role=ROLE, **options)
    return said(model.plan(1, "ml.m5.large"))


@pytest.mark.parametrize("kind", MODELS)
def test_a_script_that_does_not_parse_is_an_error(project, kind):
    assert served(project, kind, "def model_fn(:") == [("SCR001", "error")]


@pytest.mark.parametrize(
    ("kind", "script", "expected"),
    [
        ("SKLearn", defines("predict_fn"), WARNING),
        ("XGBoost", defines("transform_fn"), WARNING),
        ("SKLearn", MAIN + defines("model_fn"), WARNING),
        ("SKLearn", "class Handler:\n " + defines("model_fn"), WARNING),
        ("SKLearn", defines("model_fn"), []),
        ("SKLearn", "from joblib import load as model_fn", []),
        ("SKLearn", "from kit import *", []),
        ("SKLearn", "model_fn = print", []),
        ("SKLearn", "try:\n " + defines("model_fn") + "finally: pass", []),
        ("PyTorch", defines("predict_fn"), NOTE),
        ("PyTorch", MAIN + "torch.save(weights, 'model.pth')", WARNING),
        ("PyTorch", MAIN + "torch.save(state, 'last'); torch.jit.save(net, 'model.pt')", NOTE),
        ("HuggingFace", defines("predict_fn"), []),
        ("HuggingFace", defines("model_fun"), WARNING),
        ("MXNet", defines("transform_fn"), []),
        ("PyTorch", defines("model_fn", "transform_fn", "input_fn"), WARNING),
        ("PyTorch", defines("model_fn", "transform_fn", "input_fn") + "del input_fn", []),
        ("TensorFlow", defines("handler"), []),
        ("TensorFlow", defines("input_handler", "output_handler"), []),
        ("TensorFlow", defines("input_handler"), WARNING),
        ("TensorFlow", defines("model_fn"), WARNING),
    ],
)
def test_each_server_needs_its_own_functions(project, kind, script, expected):
    assert served(project, kind, script) == expected


def test_tensorflow_serving_runs_only_inference_py(project):
    assert served(project, "TensorFlow", defines("handler"), "serve.py") == WARNING
    assert served(project, "TensorFlow", "def (:", "serve.py") == NOTE
    write(project, {"inference.py": defines("handler")})
    assert served(project, "TensorFlow", "", "serve.py", source_dir=".") == []


def test_nothing_is_assumed_of_another_server(project):
    assert served(project, "SKLearn", "", image_uri=IMAGE) == []
    assert served(project, "PyTorch", "", env={"SAGEMAKER_HANDLER": "mine"}) == []


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("def model_fn(folder):\n import net", [("SCR010", "warning")]),
        (defines("model_fn") + MAIN + "import net", [("SCR012", "note")]),
        (defines("model_fn") + "os.environ['SM_CHANNEL_TRAIN']", [("SCR011", "warning")]),
        (defines("model_fn") + MAIN + "os.environ['SM_CHANNEL_TRAIN']", []),
    ],
)
def test_the_server_imports_the_script_and_calls_its_handlers(project, script, expected):
    write(project, {"net.py": ""})
    assert served(project, "PyTorch", script) == expected


@pytest.mark.parametrize("isolated", [False, True])
def test_an_estimators_model_is_judged_by_the_script_that_was_packed(project, aws, isolated):
    options = {"framework_version": "1.2-1", "instance_type": "ml.m5.large"}
    estimator = pytorch(aws, SKLearn, enable_network_isolation=isolated, **options)
    estimator.fit(logs=False)
    write(project, {"train.py": defines("model_fn")})
    assert said(estimator.create_model().plan(1, "ml.m5.large")) == WARNING
    estimator.fit(logs=False)
    assert said(estimator.create_model().plan(1, "ml.m5.large")) == []
