"""What older notebooks import from here."""

from estimators import image_uris

__all__ = ["get_image_uri", "image_uris"]


def get_image_uri(region_name: str, repo_name: str, repo_version: str | int = "1") -> str:
    """The old spelling of `image_uris.retrieve(repo_name, region_name, repo_version)`."""
    return image_uris.retrieve(repo_name, region_name, str(repo_version))
