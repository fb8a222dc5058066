"""Hyperparameters, metrics and names whose values pass the service model and are still wrong."""

import re
import warnings
from collections.abc import Iterator

from estimators._core.distribution import MODEL_PARALLEL
from estimators._core.findings import Check, Finding
from estimators._core.hyperparameters import script_arguments, script_values
from estimators._plan.checks.subject import Subject, repeated
from estimators._plan.context import UNKNOWN_ACCOUNT
from estimators._util.secrets import is_secret

SECRET = Check(
    "VAL001", "warning", "A secret as a hyperparameter",
    "Anybody who may describe the job can read it, and the container prints it to the log.",
    "Keep it in Secrets Manager, and pass its name.",
    "hyperparameters: {hf_token: not-a-real-token}",
)  # fmt: skip
SHELL_CHARACTERS = Check(
    "VAL002", "note", "A value with spaces or shell characters",
    "Images with a toolkit before 5.1.4 pass arguments through a shell, which splits them.",
    "If the script gets it in pieces, read it from SM_HPS.",
    "hyperparameters: {prompt: a photo of a dog}",
)  # fmt: skip
BAD_REGEX = Check(
    "VAL003", "error", "A metric's regex is broken",
    "No regex engine could read it.",
    "Correct it, and put the number in brackets, as in loss=([0-9.]+).",
    "metric_definitions: [{Name: loss, Regex: 'loss=([0-9.]+'}]",
)  # fmt: skip
DOUBTFUL_REGEX = Check(
    "VAL004", "warning", "A metric's regex may read nothing",
    "The value is taken from the first group. Local jobs and guards read it with Python's re.",
    "Put the number in brackets, as in loss=([0-9.]+).",
    "metric_definitions: [{Name: loss, Regex: 'loss=[0-9.]+'}]",
)  # fmt: skip
SAME_NAME = Check(
    "VAL005", "error", "A name is used twice",
    "Tags, rules and instance groups are told apart by name.",
    "Give each its own.",
    "tags: [{Key: team, Value: a}, {Key: team, Value: b}]",
)  # fmt: skip
IMAGE_OR_ALGORITHM = Check(
    "VAL006", "error", "Not exactly one of an image and an algorithm",
    "The service needs either TrainingImage or AlgorithmName.",
    "To use AlgorithmName, override TrainingImage with None.",
    "request_overrides: {AlgorithmSpecification: {AlgorithmName: my-algorithm}}",
)  # fmt: skip

_SHELL = re.compile(r"""[\s$;&|<>()*?`'"\\]""")
#: What Python's `re` says of mistakes that are mistakes in any dialect.
_BROKEN = ("unterminated", "unbalanced parenthesis", "bad escape (end of pattern)")
_NAMED = (
    ("tags", "Tags", "Key"),
    ("rules", "DebugRuleConfigurations", "RuleConfigurationName"),
    ("rules", "ProfilerRuleConfigurations", "RuleConfigurationName"),
    ("instance_groups", "ResourceConfig.InstanceGroups", "InstanceGroupName"),
)


def find(subject: Subject) -> Iterator[Finding]:
    yield from _hyperparameters(subject)
    for index, metric in enumerate(subject.items("AlgorithmSpecification.MetricDefinitions")):
        if isinstance(metric.get("Regex"), str):
            yield from _regex(metric["Regex"], f"The regex of {metric.get('Name')!r}", index)
    for option, member, key in _NAMED:
        for name in repeated(item.get(key) for item in subject.items(member)):
            yield SAME_NAME(option, f"{name!r} is used more than once.")
    algorithm = subject.member("AlgorithmSpecification")
    if isinstance(algorithm, dict) and ("TrainingImage" in algorithm) == (
        "AlgorithmName" in algorithm
    ):
        yield IMAGE_OR_ALGORITHM("request_overrides", "The request has both, or neither.")


def _hyperparameters(subject: Subject) -> Iterator[Finding]:
    job = subject.job
    sent = job.hyperparameters
    for key, text in sent.items():
        if is_secret(key, text) and not job.is_local:
            yield SECRET("hyperparameters", f"{key!r} looks like a credential.", at=(key,))
    if "sagemaker_program" not in sent or job.is_local:
        return
    for key in sorted(script_values(sent).keys() - {MODEL_PARALLEL}):
        if _SHELL.search(script_arguments({key: sent[key]})[1].replace(UNKNOWN_ACCOUNT, "")):
            message = f"The value of {key!r} holds a space or a shell character."
            yield SHELL_CHARACTERS("hyperparameters", message, at=(key,))


def _regex(regex: str, what: str, index: int) -> Iterator[Finding]:
    at = (index, "Regex")
    try:
        with warnings.catch_warnings():  # of what a later Python may make of [[ or --
            warnings.simplefilter("ignore", FutureWarning)
            groups = re.compile(regex).groups
    except (re.error, RecursionError, OverflowError) as error:
        is_broken = any(words in str(error) for words in _BROKEN) or regex[0] in "*+?"
        check = BAD_REGEX if is_broken else DOUBTFUL_REGEX
        yield check("metric_definitions", f"{what} cannot be read: {error}.", BAD_REGEX.fix, at)
        return
    if not groups:
        yield DOUBTFUL_REGEX("metric_definitions", f"{what} has no group.", at=at)
