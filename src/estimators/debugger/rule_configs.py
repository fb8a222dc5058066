"""The built-in rules and actions: everything that AWS's `smdebug_rulesconfig` exports."""

from typing import Any

import smdebug_rulesconfig

__all__ = [name for name in dir(smdebug_rulesconfig) if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(smdebug_rulesconfig, name)


def __dir__() -> list[str]:
    return __all__
