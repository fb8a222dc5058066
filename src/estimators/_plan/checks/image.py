"""The image, and whether it suits the job."""

from collections.abc import Iterator

from estimators._core import instances
from estimators._core.findings import Check, Finding
from estimators._core.images import parse_image
from estimators._plan.checks.options import OVERRULED
from estimators._plan.checks.subject import Subject
from estimators._util.versions import below, release

NO_IMAGE = Check(
    "IMG001", "error", "No image fits",
    "AWS publishes no image that is known for this version, Python, processor and region.",
    "Use a version that is named, or give image_uri.",
    "framework_version: 9.9",
    waivable=False,
)  # fmt: skip
OTHER_VERSION = Check(
    "IMG002", "warning", "The image has another version",
    "Where only one image is known, as for Trainium, v2 takes it whatever version was asked for.",
    "Give the image for your version as image_uri.",
    "instance_type: ml.trn1.2xlarge\nframework_version: 1.13\npy_version: py38",
)  # fmt: skip
NO_SCRIPT_MODE = Check(
    "IMG003", "error", "The image cannot run a script",
    "TensorFlow images before 1.11 have only the legacy mode.",
    "Use a later version, or give image_uri with model_dir=False.",
    "estimator: tensorflow\nframework_version: 1.10",
)  # fmt: skip
SINGLE_MACHINE = Check(
    "IMG004", "error", "scikit-learn on several instances",
    "Its image trains on one machine. Each further instance would repeat the same work.",
    "Use instance_count=1.",
    "estimator: sklearn\nframework_version: 1.2-1\ninstance_type: ml.m5.large\ninstance_count: 2",
    raises=AttributeError,
)  # fmt: skip


def find(subject: Subject) -> Iterator[Finding]:
    job = subject.job
    version = job.options["framework_version"]
    if job.framework == "sklearn" and job.instance_count > 1:
        yield SINGLE_MACHINE("instance_count", f"There are {job.instance_count} instances.")
    provider = job.options["training_repository_credentials_provider_arn"]
    if provider and not job.options["training_repository_access_mode"]:
        yield OVERRULED(
            "training_repository_credentials_provider_arn",
            "It is not sent without training_repository_access_mode.",
            'Set training_repository_access_mode="Vpc".',
        )
    if job.options["image_uri"] or job.is_local:
        return
    if job.framework == "tensorflow" and below(version, 1, 11):
        yield NO_SCRIPT_MODE("framework_version", f"TensorFlow {version} has no script mode.")
    if "trn" in map(instances.processor, job.instance_types):
        facts = parse_image(job.image_uri)
        if facts and (release(facts.version) or ())[:2] != (release(version) or ())[:2]:
            message = f"The image has {facts.version}, not {version}."
            yield OTHER_VERSION("framework_version", message)
