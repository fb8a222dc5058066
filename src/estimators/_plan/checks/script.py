"""What reading the entry point shows. The script is parsed, never run."""

import ast
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from estimators._core import distribution, instances
from estimators._core.findings import Check, Finding
from estimators._core.hyperparameters import script_arguments, script_values
from estimators._core.source import Source, SourceFile
from estimators._plan.checks.arguments import ScriptParser, bool_flags, parser_of
from estimators._plan.checks.source import NOT_PACKED
from estimators._plan.checks.subject import Subject
from estimators._plan.training.spec import JobSpec
from estimators._util.secrets import mask_text, secrets_of

BAD_SYNTAX = Check(
    "SCR001", "error", "The script does not parse",
    "The job would start, be billed, and fail on that line.",
    "Correct the script.",
    "entry_point: broken.py", {"broken.py": "def train(:\n"},
)  # fmt: skip
OTHER_SYNTAX = Check(
    "SCR002", "warning", "The script does not parse with this Python",
    "The line looks like the syntax of another version, which the image may have.",
    "Make sure that the image's Python reads it.",
    "image_uri: 123456789012.dkr.ecr.us-east-1.amazonaws.com/mine:1\nentry_point: old.py",
    {"old.py": "print 'hello'\n"},
)  # fmt: skip
REJECTED = Check(
    "SCR003", "warning", "The script's argparse would reject its arguments",
    "Each hyperparameter reaches the script as --name value, and the job would end at once.",
    "Correct the hyperparameter, or the script's add_argument calls.",
    "entry_point: args.py\nhyperparameters: {learning_rate: 0.1}",
    {"args.py": "import argparse\np = argparse.ArgumentParser()\n"
                "p.add_argument('--lr', type=float)\np.parse_args()\n"},
)  # fmt: skip
FALSE_IS_TRUE = Check(
    "SCR004", "warning", "False for an argument of type=bool",
    'The script gets the text "False", and bool("False") is True.',
    "Leave it out, or declare it with type=lambda text: text == 'True'.",
    "entry_point: args.py\nhyperparameters: {amp: false}",
    {"args.py": "import argparse\np = argparse.ArgumentParser()\n"
                "p.add_argument('--amp', type=bool)\np.parse_args()\n"},
)  # fmt: skip
IDLE_HARDWARE = Check(
    "SCR005", "note", "GPUs or instances that nothing seems to use",
    "There is no distribution, and the script shows no sign of starting its own.",
    "Enable a distribution, or use a smaller cluster.",
    "instance_type: ml.g5.12xlarge",
)  # fmt: skip
NO_NETWORK = Check(
    "SCR006", "warning", "requirements.txt under network isolation",
    "pip can reach no index from an isolated container.",
    "Put the packages in the image, or their wheels in source_dir.",
    "source_dir: .\nenable_network_isolation: true", {"requirements.txt": "timm\n"},
)  # fmt: skip

_LARGEST = 2 << 20
_PYTHON_2 = re.compile(r"\b(print|exec)\s+[^(=\s]|except\s.*,.*:")
#: Syntax from Python 3.11 on: except*, type parameters, starred types, freer f-strings, t-strings.
_NEWER = re.compile(
    r"""except\s*\*|^\s*type\s+\w+.*=|(def|class)\s+\w+\[|[\[:]\s*\*\w|\br?[ft]r?["'].*\{"""
)
#: Names until Python 3.6, as in PyTorch's old cuda(async=True).
_LATER_KEYWORDS = re.compile(r"\b(async|await)\s*[=,)]")
_USES_GPUS = re.compile(
    r"parallel|distribut|strategy|horovod|deepspeed|accelerate|lightning|trainer|torchrun|mpirun"
    r"|spawn|subprocess|num_gpus|device_count|device_map|dask|\bray\b",
    re.IGNORECASE,
)
_USES_HOSTS = re.compile(r"SM_HOSTS|distribut|torchrun|horovod|num_nodes|\bray\b|_CONFIG|_ENV\b")
_parsing = threading.Lock()


class _Script(NamedTuple):
    text: str
    error: SyntaxError | None = None
    parser: ScriptParser | None = None
    bool_flags: frozenset[str] = frozenset()


def find(subject: Subject) -> Iterator[Finding]:
    job, source = subject.job, subject.job.source
    file = source.find(source.script) if source else None
    if not source or not file or file.size > _LARGEST:
        return
    script = _read(file)
    if script.error:
        yield from _syntax(job, file, script.error)
    if job.is_local or not subject.member("AlgorithmSpecification.ContainerEntrypoint"):
        yield from _arguments(job, script, secrets_of(subject.request))
    yield from _hardware(job, script.text)
    yield from _requirements(job, source, file)


@lru_cache(maxsize=32)
def _read(file: SourceFile) -> _Script:
    """Cached by the file's times and size, so that a sweep parses its script once."""
    with open(file.path, "rb") as opened:
        data = opened.read()
    text = data.decode(errors="replace")
    if not file.name.endswith(".py"):
        return _Script(text)
    try:
        with _parsing, warnings.catch_warnings():  # such as for odd escapes, which are not ours
            warnings.simplefilter("ignore")
            tree = ast.parse(data, file.name)
            compile(tree, file.name, "exec", dont_inherit=True)  # finds a stray `return`
    except SyntaxError as error:
        return _Script(text, error)
    except ValueError as error:
        return _Script(text, SyntaxError(str(error)))
    except (RecursionError, MemoryError):
        return _Script(text)
    return _Script(text, None, parser_of(tree), frozenset(bool_flags(tree)))


def _syntax(job: JobSpec, file: SourceFile, error: SyntaxError) -> Iterator[Finding]:
    message = f"{file.name}, line {error.lineno or 1}: {error.msg}."
    tag = re.search(r"-py(\d)(\d*)", job.image_uri)
    major, minor = (int(tag[1]), int(tag[2] or 0)) if tag else (None, None)
    if major == 2 and not job.is_local:
        return
    line = error.text or ""
    may_be_newer = not minor or minor > sys.version_info.minor
    is_other = (
        (may_be_newer and (_NEWER.search(line) or "f-string" in error.msg))
        or ((minor or 0) <= 6 and _LATER_KEYWORDS.search(line))
        or (not major and _PYTHON_2.search(line))
    )
    yield (OTHER_SYNTAX if is_other and not job.is_local else BAD_SYNTAX)("entry_point", message)


def _arguments(job: JobSpec, script: _Script, secrets: list[str]) -> Iterator[Finding]:
    given = []
    for key in script_values(job.hyperparameters):
        flag, value = script_arguments({key: job.hyperparameters[key]})
        given.append(flag)
        if flag in script.bool_flags and value.lower() in ("false", "0"):
            yield FALSE_IS_TRUE("hyperparameters", f"The script reads {key!r} as True.", at=(key,))
        if script.parser and (reason := script.parser.objection(flag, value)):
            is_ours = key == "model_dir" and job.framework == "tensorflow"
            fix = "Add it to the script's parser, or pass model_dir=False." if is_ours else None
            message = mask_text(f"The script would reject {flag}: {reason}.", secrets)
            yield REJECTED("model_dir" if is_ours else "hyperparameters", message, fix, (key,))
    for flags in script.parser.required if script.parser else ():
        if not any(flag.startswith(start) for flag in flags for start in given):
            yield REJECTED("hyperparameters", f"The script requires {flags[-1]}.", "Add it.")


def _hardware(job: JobSpec, text: str) -> Iterator[Finding]:
    launched = any(job.hyperparameters.get(k) == "true" for k in distribution.SWITCHES.values())
    if launched or job.is_local or distribution.enabled(job.options["distribution"]):
        return
    for name in filter(instances.has_several_gpus, job.instance_types):
        if not _USES_GPUS.search(text):
            yield IDLE_HARDWARE(
                "instance_type", f"{name} has several GPUs; one process is started."
            )
    is_torch = job.base_framework[0] == "pytorch"
    if is_torch and job.instance_count > 1 and not _USES_HOSTS.search(text):
        yield IDLE_HARDWARE("instance_count", f"Each of {job.instance_count} would train alone.")


def _requirements(job: JobSpec, source: Source, script: SourceFile) -> Iterator[Finding]:
    beside = os.path.join(os.path.dirname(script.path), "requirements.txt")
    if source.find("requirements.txt"):
        if job.options["enable_network_isolation"] and not job.is_local:
            yield NO_NETWORK("enable_network_isolation", "The code has a requirements.txt.")
    elif os.path.isfile(beside) and not job.options["source_dir"]:
        yield NOT_PACKED("source_dir", f"Without it, {beside} stays behind and is not installed.")
    elif os.path.isfile(beside) and "/" in script.name:
        message = f"{beside} is not installed: only one at the top of source_dir is."
        yield NOT_PACKED("source_dir", message, "Move it there.")
