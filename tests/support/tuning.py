"""Sound tuners to vary, and ways to look at what they send."""

import pytest

from estimators.exceptions import CheckError
from estimators.tuner import ContinuousParameter, HyperparameterTuner
from tests.support.launching import generic, operations

METRICS = [{"Name": "loss", "Regex": "loss=(\\S+)"}]


def tuner_of(estimator, ranges=None, **settings):
    settings = {"metric_definitions": METRICS, "objective_metric_name": "loss", **settings}
    settings.setdefault("objective_type", "Maximize")
    ranges = {"lr": ContinuousParameter(0.01, 0.1)} if ranges is None else ranges
    return HyperparameterTuner(estimator, hyperparameter_ranges=ranges, **settings)


def several(aws, first=None, second=None, **settings):
    return HyperparameterTuner.create(
        {"a": first or generic(aws), "b": second or generic(aws)},
        dict.fromkeys("ab", "loss"),
        {name: {"lr": ContinuousParameter(0.01, 0.1)} for name in "ab"},
        dict.fromkeys("ab", METRICS),
        **{"objective_type": "Maximize", **settings},
    )


def sent(aws):
    """Return the requests of the tuning jobs so far."""
    return [call.params for call in aws.calls if call.operation == "CreateHyperParameterTuningJob"]


def launched(aws, tuner, *inputs, **arguments):
    tuner.fit(*inputs, wait=False, **arguments)
    return sent(aws)[-1]


def refusal(aws, tuner, *inputs, **arguments):
    """Return the code and option of each error, which must come before any call."""
    with pytest.raises(CheckError) as caught:
        tuner.fit(*inputs, **arguments)
    assert operations(aws) == []
    return [f"{finding.code} {finding.option}" for finding in caught.value.findings]
