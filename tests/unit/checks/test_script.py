"""A script that does not parse is an error only if the image's Python cannot read it either."""

import sys

import pytest

from tests.support.jobfiles import found
from tests.support.launching import write

OWN_IMAGE = "image_uri: 123456789012.dkr.ecr.us-east-1.amazonaws.com/mine:1"
PYTHON_36 = "framework_version: 1.4\npy_version: py3"
PYTHON_310 = "framework_version: 2.1"
PYTHON_312 = "framework_version: 2.8"
SINCE_312 = [
    'print(f"{row["loss"]}")',
    'print(f"""\nnames:\n{"\\n".join(names)}\n""")',
    "print(f'{loss  # the mean\n}')",
    "def first[T](items: list[T]) -> T: ...",
    "type Batch = list[int]",
    "def shape(*sizes: *Sizes): ...",
]


def severities(project, script, lines):
    write(project, {"train.py": script})
    return [finding["severity"] for finding in found(lines)]


@pytest.mark.parametrize("lines", [PYTHON_312, OWN_IMAGE], ids=["py312", "own image"])
@pytest.mark.parametrize("script", SINCE_312)
def test_newer_syntax_is_no_error_for_an_image_that_may_read_it(project, script, lines):
    assert "error" not in severities(project, script, lines)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="This Python reads it.")
def test_newer_syntax_is_an_error_for_an_older_image(project):
    assert severities(project, SINCE_312[0], PYTHON_310) == ["error"]


@pytest.mark.parametrize(
    ("script", "lines", "severity"),
    [
        ("x = x.cuda(async=True)", PYTHON_36, "warning"),
        ("x = x.cuda(async=True)", PYTHON_310, "error"),
        ("print 'hello'", OWN_IMAGE, "warning"),
        ("print 'hello'", PYTHON_312, "error"),
        ("if x\n    pass", OWN_IMAGE, "error"),
        ("return 1", PYTHON_312, "error"),
    ],
)
def test_older_syntax_depends_on_the_image(project, script, lines, severity):
    assert severities(project, script, lines) == [severity]


TORCHRUN = "distribution: {torch_distributed: {enabled: true}}"


@pytest.mark.parametrize(
    ("lines", "is_broken"),
    [
        ("entry_point: src/train.py", True),
        (TORCHRUN, True),
        ("", False),
        ("entry_point: src/train.sh", False),
        (f"{TORCHRUN}\nentry_point: train.sh", False),
    ],
)
def test_setup_py_breaks_a_nested_script_and_torchrun(project, lines, is_broken):
    def is_warned():
        return "SCR009" in [finding["code"] for finding in found(f"source_dir: .\n{lines}")]

    write(project, {"src/setup.py": ""})
    assert not is_warned()
    write(project, {"setup.py": ""})
    assert is_warned() == is_broken
