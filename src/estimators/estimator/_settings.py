"""How an estimator takes and keeps its options."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from estimators._core.findings import Finding
from estimators._plan.options import declared
from estimators._plan.policy import Policy, raise_errors
from estimators._util.objects import plain_copy
from estimators.exceptions import OptionError, catchable_as

#: v2 has a method of each of these names, so the option is kept under another.
_ALSO_METHODS = (
    "hyperparameters",
    "enable_network_isolation",
    "enable_remote_debug",
    "enable_session_tag_chaining",
)
#: Without a path of their own, these get `output_path`, on a copy.
WRITE_TO_OUTPUT = ("debugger_hook_config", "profiler_config")


def attribute_of(option: str) -> str:
    return f"_{option}" if option in _ALSO_METHODS else option


def _content(config: Any) -> Any:
    try:
        return config._to_request_dict()
    except (AttributeError, TypeError):  # a wrong edit, which the plan reports
        return {}


def as_shown(values: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Return each derived hook or profiler config with its content, so that an edit shows."""
    configs = {name: values.get(name) for name in WRITE_TO_OUTPUT}
    return {
        name: (config, copy.deepcopy(_content(config)))
        for name, config in configs.items()
        if config is not None and hasattr(config, "_to_request_dict")
    }


class Settings:
    """Options as attributes, with what the user gave kept apart from what a launch derived.

    v2 code reads derived values, such as `output_path`, from the attribute that it left empty.
    They show there too, but `_given` remembers what they cover, and the next launch starts
    from that. Assigning to the attribute makes the new value the user's.
    """

    _accepted: ClassVar[tuple[str, ...]] = ()
    _positional: ClassVar[tuple[str, ...]] = ()
    #: v1 names that this class ignores, as it does in v2.
    _ignored_old_names: ClassVar[tuple[str, ...]] = ("distributions",)

    # Replaced, never changed in place, so that a shallow copy of an estimator is independent.
    _given: Mapping[str, Any] = {}
    _shown: Mapping[str, tuple[Any, Any]] = {}
    _option_findings: tuple[Finding, ...] = ()

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> Any: ...

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _ALSO_METHODS and isinstance(value, dict | bool):
            name = attribute_of(name)
        if name in self._given:
            vars(self)["_given"] = {k: v for k, v in self._given.items() if k != name}
        super().__setattr__(name, value)

    def _derive(self, **values: Any) -> None:
        """Set attributes for this launch only."""
        covered = {name: getattr(self, name, None) for name in values}
        vars(self).update(values, _given={**covered, **self._given})

    def _asked(self, name: str) -> Any:
        """Return an attribute as it was before anything was derived for it."""
        covered = self._covered(vars(self))
        return covered[name] if name in covered else getattr(self, name, None)

    @staticmethod
    def _covered(state: Mapping[str, Any]) -> dict[str, Any]:
        """Return the user's values under the derived ones. A config edited since is the user's."""
        covered = dict(state.get("_given", {}))
        for name, (config, content) in state.get("_shown", {}).items():
            if name in covered and state[name] is config and _content(config) != content:
                edited = copy.copy(config)
                if config.s3_output_path == content.get("S3OutputPath"):
                    edited.s3_output_path = getattr(covered[name], "s3_output_path", None)
                covered[name] = edited
        return covered

    def _stored(self, option: str) -> Any:
        """Return an option's value as it was set, even where a property shows more."""
        attribute = attribute_of(option)
        return vars(self)[attribute] if attribute in vars(self) else getattr(self, attribute, None)

    def _forget_derived(self) -> None:
        vars(self).update(self._covered(vars(self)), _given={}, _shown={})

    @classmethod
    def _by_name(cls, args: tuple[Any, ...], options: Mapping[str, Any]) -> dict[str, Any]:
        """Return positional and keyword arguments as one mapping."""
        error = catchable_as(OptionError, TypeError)
        if len(args) > len(cls._positional):
            message = f"It takes {len(cls._positional)} positional arguments, not {len(args)}."
            raise error(cls.__name__, message, "Pass the rest by name.")
        named = dict(zip(cls._positional, args, strict=False))
        for name in named.keys() & options.keys():
            raise error(name, "It is given both by position and by name.", "Give it once.")
        return {**named, **options}

    def _take_options(self, given: Mapping[str, Any]) -> None:
        """Store every accepted option. A keyword that is sure to be a mistake raises at once."""
        values, findings = self._sorted_options(given)
        raise_errors(
            Policy(values.get("ignore_checks"), strict=False).apply(findings) if findings else ()
        )
        self._option_findings = tuple(findings)
        for name in self._accepted:
            option = declared()[name]
            # An option that the defaults file can set stays None until that has been read.
            value = values.get(name, None if option.setting else option.default)
            is_shared = name == "sagemaker_session"  # and a MagicMock would pass for a path
            setattr(self, attribute_of(name), value if is_shared else plain_copy(value))

    @classmethod
    def _sorted_options(cls, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[Finding]]:
        """Return the options under their v2 names, and what there is to say of the rest."""
        values = {name: value for name, value in given.items() if name in cls._accepted}
        if len(values) == len(given):
            return values, []
        from estimators._plan.checks.options import OVERRULED, unknown_option

        findings = []
        renamed = {declared()[name].old: name for name in cls._accepted}
        for name in (name for name in given if name not in cls._accepted):
            new = renamed.get(name)
            if new is None:
                found = unknown_option(name, given[name], cls._accepted, cls.__name__)
                findings += [found] if found else []
            elif cls._ignores(name, given):
                message = f"{cls.__name__} ignores this v1 name, as it does in v2."
                findings.append(OVERRULED(name, message, f"Write {new}."))
            else:
                if values.get(new) not in (None, given[name]):
                    findings.append(OVERRULED(new, f"Its v1 name {name} is given too, and wins."))
                values[new] = given[name]
        return values, findings

    @classmethod
    def _ignores(cls, old_name: str, given: Mapping[str, Any]) -> bool:
        return old_name in cls._ignored_old_names


_Class = TypeVar("_Class", bound=type[Settings])


def takes(options: type, positional: str) -> Callable[[_Class], _Class]:
    """Declare a class's options and their positional order, and show them in its signature."""

    def declare(cls: _Class) -> _Class:
        cls._accepted = tuple(declared(options))
        cls._positional = tuple(positional.split())
        kind: Any = inspect.Parameter
        order = dict.fromkeys(cls._positional, kind.POSITIONAL_OR_KEYWORD)
        order |= {name: kind.KEYWORD_ONLY for name in cls._accepted if name not in order}
        defaults = {name: option.default for name, option in declared().items()}
        cls.__init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                kind("self", kind.POSITIONAL_OR_KEYWORD),
                *(kind(name, how, default=defaults.get(name)) for name, how in order.items()),
                kind("kwargs", kind.VAR_KEYWORD),
            ]
        )
        return cls

    return declare
