"""Old spellings for the built-in algorithms, which train through `Estimator` and their image."""

from typing import TYPE_CHECKING

from estimators._util.lazy import lazy_exports

if TYPE_CHECKING:
    from estimators.amazon import amazon_estimator as amazon_estimator

__all__: list[str] = []

if not TYPE_CHECKING:  # a type checker that saw this would accept any name
    __getattr__ = lazy_exports(__name__, {})
