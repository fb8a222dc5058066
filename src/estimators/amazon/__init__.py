"""Old spellings for the built-in algorithms, which train through `Estimator` and their image."""

from estimators._util.lazy import lazy_exports

__all__: list[str] = []

__getattr__ = lazy_exports(__name__, {})
