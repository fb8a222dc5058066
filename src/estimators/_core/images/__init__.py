"""AWS's container images: from a framework to a URI, and back."""

from estimators._core.images.parse import ImageFacts, is_builtin_algorithm, parse_image

__all__ = ["ImageFacts", "is_builtin_algorithm", "parse_image"]
