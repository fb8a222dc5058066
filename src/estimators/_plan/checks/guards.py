"""Guards that could never fire."""

from collections.abc import Iterator

from estimators._core import instances
from estimators._core.findings import Check, Finding
from estimators._core.images import is_builtin_algorithm
from estimators._plan.checks.subject import Subject, nearest
from estimators.guards import IdleGPU

UNDEFINED_METRIC = Check(
    "GRD001", "warning", "A guard's metric is not defined",
    "The guard falls back on lines that read name=value or name: value, if the script prints any.",
    "Add the metric to metric_definitions.",
    "guards: [{plateau: {metric: val_loss}}]",
)  # fmt: skip
NO_GPUS = Check(
    "GRD002", "warning", "IdleGPU has nothing to read",
    "CloudWatch records GPU use only for SageMaker instances that have GPUs.",
    "Remove the guard.",
    "instance_type: ml.m5.large\nguards: [idle_gpu]",
)  # fmt: skip


def find(subject: Subject) -> Iterator[Finding]:
    job = subject.job
    metrics = [
        str(m.get("Name")) for m in subject.items("AlgorithmSpecification.MetricDefinitions")
    ]
    for index, guard in enumerate(job.options["guards"] or ()):
        metric = getattr(guard, "metric", None)
        # SageMaker defines the metrics of its own algorithms.
        if metric and metric not in metrics and not is_builtin_algorithm(job.image_uri):
            fix = f"Did you mean {close}?" if (close := nearest(metric, metrics)) else None
            message = f"{type(guard).__name__} reads {metric!r}, which is not defined."
            yield UNDEFINED_METRIC("guards", message, fix, (index,))
        has_gpus = "gpu" in map(instances.processor, job.instance_types)
        if isinstance(guard, IdleGPU) and not has_gpus and not job.is_local:
            yield NO_GPUS("guards", "The job has no GPUs.", at=(index,))
