"""Which of AWS's images have smdebug, the library that the debugger hook starts."""

from estimators._core.images.parse import parse_image
from estimators._util.versions import at_least, below

#: The first version whose image has it, and the first that no longer does.
_VERSIONS = {"pytorch": ((1, 4), (2, 1)), "tensorflow": ((1, 15), (2, 13))}


def has_smdebug(image_uri: str) -> bool | None:
    """Return whether an image has smdebug, or None if that is not known."""
    framework, version = trained_with(image_uri)
    if framework == "xgboost":
        return True
    if framework not in _VERSIONS:
        return None
    first, end = _VERSIONS[framework]
    return below(version, *end) if at_least(version, *first) else None


def trained_with(image_uri: str) -> tuple[str, str]:
    """Return the framework that trains in one of AWS's images and its version, or empty texts."""
    facts = parse_image(image_uri)
    if facts and facts.base_framework_version:
        version = facts.base_framework_version.lstrip("abcdefghijklmnopqrstuvwxyz")
        return facts.base_framework_version.removesuffix(version), version
    return (facts.framework, facts.version) if facts else ("", "")
