"""Recognise secrets among a job's settings, and keep them out of what is printed."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

MASK = "***"

# The word must end the key: "hf_token" is a secret, "tokenizer" and "max_tokens" are not.
_SECRET_KEY = re.compile(
    r"(token|secret|password|passwd|credentials?|(api|access|secret|private|license)[_-]?key)$",
    re.IGNORECASE,
)
_VOCABULARY_KEY = re.compile(
    r"(^|[_-])(bos|eos|pad|unk|sep|cls|mask|start|end|stop|special|placeholder|initializer)"
    r"[_-]?token$",
    re.IGNORECASE,
)
_SECRET_TEXT = re.compile(
    r"\b(hf_[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|sk-[\w-]{20,}|xox[abpr]-[\w-]{10,}|(AKIA|ASIA)[A-Z0-9]{16})"
    r"|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)"
)
_NOT_A_SECRET = re.compile(r"(true|false|none|null|[\d.]{0,5}|.{0,3}|(arn:|s3://|/opt/).*)", re.I)


def is_secret(key: str, value: str) -> bool:
    """Whether a hyperparameter or variable looks like a credential, by its name or its value."""
    if _SECRET_TEXT.search(value):
        return True
    named = _SECRET_KEY.search(key) and not _VOCABULARY_KEY.search(key)
    return bool(named) and not _NOT_A_SECRET.fullmatch(value.strip('"'))


def secrets_of(request: Mapping[str, Any]) -> list[str]:
    """Return the secret values in a request or a job description, longest first."""
    # A tuning job has them in its training definitions, and a model in its containers.
    parts = [request, request.get("TrainingJobDefinition")]
    parts += request.get("TrainingJobDefinitions") or ()
    parts += [request.get("PrimaryContainer"), *(request.get("Containers") or ())]
    found = {
        spelling
        for part in parts
        for member in ("HyperParameters", "StaticHyperParameters", "Environment")
        if isinstance(part, Mapping) and isinstance(part.get(member), Mapping)
        for key, value in part[member].items()
        if isinstance(value, str) and is_secret(str(key), value)
        for spelling in _spellings(value)
    }
    return sorted(found, key=len, reverse=True)


def _spellings(value: str) -> list[str]:
    """A hyperparameter is sent as JSON, and the script and its log have it without escapes."""
    spellings = [value.strip('"')]
    if value.startswith('"'):
        with suppress(ValueError):
            spellings.append(json.loads(value))
    return spellings


def mask_text(text: str, secrets: Iterable[str] = ()) -> str:
    """Hide the given values, and anything that is shaped like a well-known token."""
    for secret in secrets:
        text = text.replace(secret, MASK)
    return _SECRET_TEXT.sub(MASK, text)


def masked(request: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of a request or a job description that is safe to print."""
    secrets = secrets_of(request)

    def hide(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: hide(item) for key, item in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        return mask_text(value, secrets) if isinstance(value, str) else value

    return {key: hide(value) for key, value in request.items()}
