"""Modules and channels that a script needs. A real Python is the judge of what fails."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from estimators._core.hyperparameters import script_arguments
from estimators._plan.script import reading
from tests.support.launching import IMAGE, pytorch, write

HELPERS = {"helpers.py": "def load(): ...\n"}
IN_SRC = {"source_dir": "src"}
DATA = "s3://data-bucket/data"
PARSER = "import argparse, os\np = argparse.ArgumentParser()\n"
SOFT = PARSER + "p.add_argument('--data-dir', default=os.environ.get('SM_CHANNEL_TRAIN'))\n"
SOFT += "args = p.parse_args()\n"


def said(plan):
    return [(f.code, f.severity) for f in plan.findings if f.code.startswith("SCR")]


def fails(plan, folder):
    """Run the script with nothing but the packed files and the job's channels."""
    for file in plan._uploads[0].source.files:
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.path, folder / file.name)
    names = [channel["ChannelName"] for channel in plan.request.get("InputDataConfig", ())]
    variables = {f"SM_CHANNEL_{name.upper()}": "." for name in names} | {"PYTHONPATH": "."}
    variables |= plan.request.get("Environment", {})
    arguments = script_arguments(plan.request["HyperParameters"])
    command = [sys.executable, "-S", plan._uploads[0].source.script, *arguments]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True).returncode != 0


# fmt: off
MISSING = {
    "module": ({"train.py": "import helpers\nhelpers.load()", **HELPERS}, {}),
    "name": ({"train.py": "from helpers import load", **HELPERS}, {}),
    "package": ({"train.py": "from kit import a", "kit/__init__.py": "", "kit/a.py": ""}, {}),
    "namespace": ({"train.py": "import kit.a", "kit/a.py": ""}, {}),
    "in main": ({"train.py": "def main():\n import helpers\nif __name__ == '__main__':\n main()",
                 **HELPERS}, {}),
    "above source_dir": ({"src/train.py": "import helpers", **HELPERS}, IN_SRC),
    "through source_dir": ({"src/train.py": "from src.a import b", "src/a.py": "b = 1"}, IN_SRC),
    "by a module": ({"src/train.py": "import a", "src/a.py": "import helpers", **HELPERS}, IN_SRC),
    "by a dependency": ({"train.py": "import a", "a.py": "import helpers", **HELPERS},
                        {"dependencies": ["a.py"]}),
    "ignored": ({"src/train.py": "import data.a", "src/data/a.py": "",
                 "src/.estimatorsignore": "data/"}, IN_SRC),
    "relative": ({"src/train.py": "from . import a", "src/a.py": ""}, IN_SRC),
}
PRESENT = {
    "source_dir": ({"train.py": "import helpers", **HELPERS}, {"source_dir": "."}),
    "dependency": ({"train.py": "import helpers", **HELPERS}, {"dependencies": ["helpers.py"]}),
    "optional": ({"train.py": "try:\n import helpers\nexcept ImportError: pass", **HELPERS}, {}),
    "for typing": ({"train.py": "import typing\nif typing.TYPE_CHECKING:\n import helpers",
                    **HELPERS}, {}),
    "standard": ({"train.py": "import code", "code/__init__.py": ""}, {}),
    "on its path": ({"src/train.py": "import sys\nsys.path.append('lib')\nimport helpers",
                     "src/lib/helpers.py": "", **HELPERS}, IN_SRC),
    "in a cycle": ({"src/train.py": "import a", "src/a.py": "import b", "src/b.py": "import a"},
                   IN_SRC),
    "not as a module": ({"src/train.py": "import a", **HELPERS,
                         "src/a.py": "try:\n import helpers\nexcept Exception: pass"}, IN_SRC),
}
# fmt: on


@pytest.mark.parametrize("name", [*MISSING, *PRESENT])
def test_an_import_is_warned_of_if_it_would_fail(project, tmp_path, name):
    files, options = (MISSING | PRESENT)[name]
    write(project, files)
    plan = pytorch(**options).plan()
    assert said(plan) == [("SCR010", "warning")] * (name in MISSING)
    assert fails(plan, tmp_path / "container") == (name in MISSING)


@pytest.mark.parametrize(
    "files",
    [
        {"src/train.py": "import evaluate\nevaluate.load('f1')", "evaluate.py": "def main(): ..."},
        {"src/train.py": "from datasets import load_dataset", "datasets/make.py": ""},
        {"src/train.py": "import my_kit", "my_kit.py": "", "src/requirements.txt": "My-Kit==1"},
    ],
)
def test_a_library_is_not_taken_for_its_namesake(project, files):
    write(project, files)
    assert said(pytorch(**IN_SRC).plan()) == []


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("def unused():\n import helpers", {}),
        ("import sys\nsys.path.append('/opt/kit')\nimport helpers", {}),
        ("import os\nos.system('pip install helpers')\nimport helpers", {}),
        ("import helpers", {"image_uri": IMAGE}),
        ("import helpers", {"environment": {"PYTHONPATH": "/opt/kit"}}),
    ],
)
def test_an_import_that_may_work_is_a_note(project, script, options):
    write(project, {"train.py": script, **HELPERS})
    assert said(pytorch(**options).plan()) == [("SCR012", "note")]


def test_a_module_that_does_not_parse_is_an_error_only_if_it_is_imported(project):
    write(project, {"src/train.py": "import a\nif a.old:\n import b", "src/b.py": "def (:"})
    write(project, {"src/a.py": "old = False"})
    assert said(pytorch(**IN_SRC).plan()) == []
    write(project, {"src/a.py": "import b"})
    (finding,) = pytorch(**IN_SRC).plan().findings
    assert (finding.code, finding.message[:12]) == ("SCR001", "b.py, line 1")


# fmt: off
LACKS = {
    "variable": ("import os\nos.environ['SM_CHANNEL_TRAIN']", DATA, {}),
    "no inputs": ("from os import environ\nprint(environ['SM_CHANNEL_TRAIN'])", None, {}),
    "one of two": ("import os\nos.environ['SM_CHANNEL_A'], os.environ['SM_CHANNEL_B']",
                   {"a": DATA}, {}),
    "unused default": (PARSER + "p.add_argument('--d', default=os.environ['SM_CHANNEL_TRAIN'])",
                       DATA, {"hyperparameters": {"d": "."}}),
    "None": (SOFT + "os.path.join(args.data_dir, 'a')", DATA, {}),
    "None, no inputs": ("import os\nd = os.getenv('SM_CHANNEL_A')\nos.path.join(d, 'a')", None, {}),
    "path": ("open('/opt/ml/input/data/train/a.csv')", DATA, {}),
    "hyperparameter": ("import sys\nopen(sys.argv[2])", DATA,
                       {"hyperparameters": {"file": "/opt/ml/input/data/train/a.csv"}}),
    "in a module": ("import settings", DATA, {"dependencies": ["settings.py"]}),
}
HAS = {
    "given": ("import os\nos.environ['SM_CHANNEL_TRAIN']", {"train": DATA}, {}),
    "bare URI": ("import os\nos.environ['SM_CHANNEL_TRAINING']", DATA, {}),
    "model_uri": ("import os\nos.environ['SM_CHANNEL_MODEL']", None, {"model_uri": DATA}),
    "environment": ("import os\nos.environ['SM_CHANNEL_A']", None,
                    {"environment": {"SM_CHANNEL_A": "."}}),
    "asked first": ("import os\nif 'SM_CHANNEL_A' in os.environ:\n os.environ['SM_CHANNEL_A']",
                    DATA, {}),
    "set first": ("import os\nos.environ.setdefault('SM_CHANNEL_A', '.')\n"
                  "os.listdir(os.environ['SM_CHANNEL_A'])", DATA, {}),
    "caught": ("import os\ntry: os.environ['SM_CHANNEL_A']\nexcept KeyError: pass", DATA, {}),
    "tested": (SOFT + "if args.data_dir: os.path.join(args.data_dir, 'a')", DATA, {}),
    "only printed": (SOFT + "print(f'{args.data_dir}')", DATA, {}),
    "replaced": (SOFT + "os.listdir(args.data_dir)", DATA, {"hyperparameters": {"data-dir": "."}}),
    "with a default": ("import os\nos.listdir(os.getenv('SM_CHANNEL_A', '.'))", DATA, {}),
    "a module's main": ("import tool", DATA, {"dependencies": ["tool.py"]}),
}
# fmt: on


@pytest.mark.parametrize("name", [*LACKS, *HAS])
def test_a_channel_is_warned_of_if_the_script_would_fail_without_it(project, tmp_path, name):
    script, inputs, options = (LACKS | HAS)[name]
    read = "import os\nif {}: os.environ['SM_CHANNEL_TRAIN']"
    modules = {"settings.py": read.replace("if {}: ", ""), "train.py": script}
    write(project, modules | {"tool.py": read.format("__name__ == '__main__'")})
    plan = pytorch(**options).plan(inputs)
    warned = [code for code, severity in said(plan) if severity != "note"]
    assert warned == ["SCR011"] * (name in LACKS)
    assert fails(plan, tmp_path / "container") == (name in LACKS)


def test_the_fix_names_the_channel_that_nothing_reads(project):
    write(
        project, {"train.py": "import os\nos.environ['SM_CHANNEL_A'], os.environ['SM_CHANNEL_B']"}
    )
    (finding,) = pytorch().plan({"a": DATA, "c": DATA}).findings
    assert finding.fix == "Rename the channel 'c' to 'b'."


def test_a_sweep_reads_each_file_once_and_a_long_chain_is_cut(project):
    chain = {f"src/m{n}.py": f"import m{n + 1}" for n in range(300)}
    write(project, {"src/train.py": "import m0", **chain})
    reading.read_script.cache_clear()
    for _ in range(3):
        pytorch(**IN_SRC).plan()
    assert reading.read_script.cache_info().misses == 40


def test_an_edit_is_seen(project):
    write(project, HELPERS)
    assert said(pytorch().plan()) == []
    Path("train.py").write_text("import helpers")
    os.utime("train.py", (1, 1))
    assert said(pytorch().plan()) == [("SCR010", "warning")]
