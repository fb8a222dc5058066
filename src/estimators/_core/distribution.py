"""Read a `distribution`, and turn it into the settings that pick the container's launcher.

Nothing here rejects a malformed distribution: the checks do, and say how to spell it.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from estimators.exceptions import OptionError

#: Each strategy, and the settings that it takes beside "enabled".
STRATEGIES: dict[str, tuple[str, ...]] = {
    "torch_distributed": (),
    "pytorchddp": ("custom_mpi_options",),
    "pytorchxla": (),
    "mpi": ("processes_per_host", "custom_mpi_options"),
    "parameter_server": (),
    "multi_worker_mirrored_strategy": (),
    "smdistributed.dataparallel": ("custom_mpi_options",),
    "smdistributed.modelparallel": ("parameters",),
}

#: The hyperparameter that switches each launcher on.
SWITCHES = {
    "torch_distributed": "sagemaker_torch_distributed_enabled",
    "pytorchddp": "sagemaker_pytorch_ddp_enabled",
    "pytorchxla": "sagemaker_pytorch_xla_multi_worker_enabled",
    "mpi": "sagemaker_mpi_enabled",
    "parameter_server": "sagemaker_parameter_server_enabled",
    "multi_worker_mirrored_strategy": "sagemaker_multi_worker_mirrored_strategy_enabled",
    "smdistributed.dataparallel": "sagemaker_distributed_dataparallel_enabled",
}
INSTANCE_TYPE = "sagemaker_instance_type"
GROUPS = "sagemaker_distribution_instance_groups"
MPI_PROCESSES = "sagemaker_mpi_num_of_processes_per_host"
MPI_OPTIONS = "sagemaker_mpi_custom_mpi_options"
DATA_PARALLEL_OPTIONS = "sagemaker_distributed_dataparallel_custom_mpi_options"
MODEL_PARALLEL = "mp_parameters"


def strategies(distribution: object) -> dict[str, Any]:
    """Return each strategy that is named, with whatever was given for it."""
    named: dict[str, Any] = {}
    for key, value in distribution.items() if isinstance(distribution, Mapping) else ():
        if key == "smdistributed" and isinstance(value, Mapping):
            named.update({f"{key}.{kind}": settings for kind, settings in value.items()})
        elif key != "instance_groups":
            named[key] = value
    return named


def enabled(distribution: object) -> dict[str, Mapping[str, Any]]:
    """Return the strategies that are switched on, with their settings."""
    return {
        name: settings
        for name, settings in strategies(distribution).items()
        if isinstance(settings, Mapping) and settings.get("enabled")
    }


def group_names(distribution: Mapping[str, Any]) -> list[str]:
    """Return the instance groups that train. They may be given as objects or by name."""
    groups = distribution.get("instance_groups") or []
    groups = groups if isinstance(groups, list | tuple) else [groups]
    return [str(getattr(group, "instance_group_name", group)) for group in groups]


def launcher_settings(distribution: Mapping[str, Any], instance_type: str | None) -> dict[str, Any]:
    """Return the hyperparameters for every strategy but PyTorch's own two."""
    named, on = strategies(distribution), enabled(distribution)
    settings: dict[str, Any] = {
        SWITCHES[name]: _switch(distribution, name)
        for name in ("pytorchxla", "parameter_server", "mpi", "multi_worker_mirrored_strategy")
        if name in named
    }
    if "instance_groups" in distribution:
        settings[GROUPS] = group_names(distribution)
    if isinstance(mpi := named.get("mpi"), Mapping):
        if mpi.get("processes_per_host"):
            settings[MPI_PROCESSES] = mpi["processes_per_host"]
        settings[MPI_OPTIONS] = mpi.get("custom_mpi_options", "")
    if "smdistributed" in distribution:
        data_parallel = on.get("smdistributed.dataparallel")
        settings[SWITCHES["smdistributed.dataparallel"]] = _switch(
            distribution, "smdistributed.dataparallel"
        )
        settings[INSTANCE_TYPE] = instance_type
        if data_parallel:
            settings[DATA_PARALLEL_OPTIONS] = data_parallel.get("custom_mpi_options", "")
        if parameters := model_parallel_parameters(distribution):
            settings[MODEL_PARALLEL] = parameters
    return settings


def torch_settings(
    distribution: Mapping[str, Any], strategy: str, instance_type: str | None
) -> dict[str, Any]:
    """Return the hyperparameters for "torch_distributed" or "pytorchddp"."""
    machine = {INSTANCE_TYPE: instance_type} if instance_type else {}
    return {SWITCHES[strategy]: _switch(distribution, strategy), **machine}


def _switch(distribution: Mapping[str, Any], strategy: str) -> Any:
    """Return "enabled" as it was written: the container takes any true value."""
    settings = strategies(distribution).get(strategy)
    return settings.get("enabled", False) if isinstance(settings, Mapping) else False


def model_parallel_parameters(distribution: object) -> Mapping[str, Any]:
    """Return the model-parallel parameters, which may be given as the path of a JSON file."""
    given = enabled(distribution).get("smdistributed.modelparallel", {}).get("parameters") or {}
    try:
        parameters = json.loads(Path(given).read_bytes()) if isinstance(given, str) else given
    except (OSError, ValueError):
        parameters = None
    if not isinstance(parameters, Mapping):
        raise OptionError(
            "distribution",
            "The model-parallel parameters cannot be read.",
            "Pass a mapping, or the path of a JSON file that holds one.",
        )
    return parameters


def from_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the distribution that a job's decoded hyperparameters stand for."""
    on: dict[str, dict[str, Any]] = {
        name: {"enabled": True} for name, key in SWITCHES.items() if values.get(key)
    }
    if values.get(MODEL_PARALLEL) and INSTANCE_TYPE in values:
        on["smdistributed.modelparallel"] = {"enabled": True, "parameters": values[MODEL_PARALLEL]}
    for name, setting, key in (
        ("mpi", "processes_per_host", MPI_PROCESSES),
        ("mpi", "custom_mpi_options", MPI_OPTIONS),
        ("smdistributed.dataparallel", "custom_mpi_options", DATA_PARALLEL_OPTIONS),
    ):
        if name in on and values.get(key):
            on[name][setting] = values[key]
    distribution: dict[str, Any] = {}
    for name, settings in on.items():
        outer, _, inner = name.partition(".")
        distribution[outer] = {inner: settings} if inner else settings
    if values.get(GROUPS):
        distribution["instance_groups"] = values[GROUPS]
    return distribution


def without_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the hyperparameters that `from_settings` does not read."""
    read = {*SWITCHES.values(), INSTANCE_TYPE, GROUPS, MPI_PROCESSES, MPI_OPTIONS}
    read |= {DATA_PARALLEL_OPTIONS, *([MODEL_PARALLEL] if INSTANCE_TYPE in values else [])}
    return {key: value for key, value in values.items() if key not in read}
