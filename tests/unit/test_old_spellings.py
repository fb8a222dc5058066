"""Names that v2 has renamed, and that notebooks still use."""

import pytest
from sagemaker.amazon.amazon_estimator import get_image_uri as v2_get_image_uri
from sagemaker.session import s3_input as v2_s3_input

import estimators


@pytest.mark.parametrize("module", ["inputs", "session"])
def test_s3_input_is_v2s_channel(module):
    arguments = {"s3_data": "s3://data-bucket/train", "content_type": "csv"}
    ours = getattr(estimators, module).s3_input(**arguments)
    assert ours.config == v2_s3_input(**arguments).config


@pytest.mark.parametrize(
    "arguments",
    [
        ("xgboost",),
        ("xgboost", "latest"),
        ("xgboost", "1.0-1"),
        ("knn",),
        ("blazingtext", "latest"),
    ],
)
def test_get_image_uri_gives_v2s_image(arguments):
    ours = estimators.amazon.amazon_estimator.get_image_uri("eu-west-1", *arguments)
    assert ours == v2_get_image_uri("eu-west-1", *arguments)


def test_image_uris_is_where_older_notebooks_import_it():
    from estimators.amazon.amazon_estimator import image_uris

    assert image_uris is estimators.image_uris
