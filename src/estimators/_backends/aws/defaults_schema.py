"""The keys of a defaults file that we use. The others belong to v2's other features."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from estimators.exceptions import OptionError


class _Kind(NamedTuple):
    wanted: str
    fits: Callable[[Any], bool]


def _all_text(values: Any) -> bool:
    return all(isinstance(value, str) for value in values)


def _is_tag(tag: Any) -> bool:
    return isinstance(tag, Mapping) and set(tag) == {"Key", "Value"} and _all_text(tag.values())


_TEXT = _Kind("text", lambda v: isinstance(v, str))
_FLAG = _Kind("true or false, without quotes", lambda v: isinstance(v, bool))
_TEXTS = _Kind("a list of text", lambda v: isinstance(v, list) and _all_text(v))
_VARIABLES = _Kind(
    "a mapping of names to text (quote numbers and booleans)",
    lambda v: isinstance(v, Mapping) and _all_text([*v, *v.values()]),
)
_TAGS = _Kind(
    "a list of {Key: text, Value: text}", lambda v: isinstance(v, list) and all(map(_is_tag, v))
)
_VPC = {"SecurityGroupIds": _TEXTS, "Subnets": _TEXTS}

_SCHEMA: dict[str, Any] = {
    "SchemaVersion": _Kind("'1.0'", lambda v: str(v) == "1.0"),
    "SageMaker": {
        "TrainingJob": {
            "EnableInterContainerTrafficEncryption": _FLAG,
            "EnableNetworkIsolation": _FLAG,
            "Environment": _VARIABLES,
            "OutputDataConfig": {"KmsKeyId": _TEXT},
            "ProfilerConfig": {"DisableProfiler": _FLAG},
            "ResourceConfig": {"VolumeKmsKeyId": _TEXT},
            "RoleArn": _TEXT,
            "Tags": _TAGS,
            "VpcConfig": _VPC,
        },
        "Model": {
            "EnableNetworkIsolation": _FLAG,
            "ExecutionRoleArn": _TEXT,
            "PrimaryContainer": {"Environment": _VARIABLES},
            "Tags": _TAGS,
            "VpcConfig": _VPC,
        },
        "EndpointConfig": {
            "DataCaptureConfig": {"KmsKeyId": _TEXT},
            "KmsKeyId": _TEXT,
            "Tags": _TAGS,
        },
        "Endpoint": {"Tags": _TAGS},
        "TransformJob": {
            "DataCaptureConfig": {"KmsKeyId": _TEXT},
            "Environment": _VARIABLES,
            "Tags": _TAGS,
            "TransformOutput": {"KmsKeyId": _TEXT},
            "TransformResources": {"VolumeKmsKeyId": _TEXT},
        },
        "PythonSDK": {
            "Modules": {
                "Estimator": {"DebugHookConfig": _FLAG},
                "Session": {"DefaultS3Bucket": _TEXT, "DefaultS3ObjectKeyPrefix": _TEXT},
            }
        },
    },
}


def check_defaults(values: Any, source: str) -> None:
    """Raise an `OptionError` that names `source` and the first key that is wrong."""
    _check(values, _SCHEMA, (), source)


def _check(value: Any, schema: Any, path: tuple[str, ...], source: str) -> None:
    is_leaf = isinstance(schema, _Kind)
    if not (schema.fits(value) if is_leaf else isinstance(value, Mapping)):
        raise OptionError(
            source,
            f"{'.'.join(path) or 'The top level'} cannot be this {type(value).__name__}.",
            f"Make it {schema.wanted if is_leaf else 'a mapping'}.",
        )
    if is_leaf:
        return
    known = {name.lower(): name for name in schema}
    for key, inner in value.items():
        if key in schema:
            if inner is not None:
                _check(inner, schema[key], (*path, key), source)
        # Ignoring a misspelt key would launch jobs outside the company's VPC or without its key.
        elif close := difflib.get_close_matches(str(key).lower(), known, n=1, cutoff=0.85):
            raise OptionError(
                source,
                f"{'.'.join((*path, str(key)))} is not a setting.",
                f"Write {known[close[0]]}.",
            )
