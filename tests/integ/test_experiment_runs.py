"""Jobs inside v2's `with Run(...)`."""

from unittest import mock

from estimators.estimator import Estimator
from estimators.transformer import Transformer
from tests.support.launching import IMAGE, ROLE


def test_training_and_transform_jobs_join_the_run_unless_told_otherwise(project):
    from sagemaker.experiments import run as v2

    estimator = Estimator(IMAGE, ROLE, 1, "ml.m5.large")
    transformer = Transformer("model", 1, "ml.m5.large")

    def configs(**given):
        plans = estimator.plan(**given), transformer.plan("s3://data/in", **given)
        return [plan.request.get("ExperimentConfig") for plan in plans]

    component = mock.Mock(trial_component_name="digits-first")
    with (
        mock.patch.multiple(v2, Experiment=mock.DEFAULT, _Trial=mock.DEFAULT),
        mock.patch.object(v2._TrialComponent, "_load_or_create", return_value=(component, False)),
        mock.patch.object(v2._TrialComponent, "_trial_component_is_associated_to_trial"),
        v2.Run("digits", "first", sagemaker_session=mock.MagicMock()) as run,
    ):
        assert run.experiment_config["RunName"] == "digits-first"
        assert configs() == [run.experiment_config] * 2
        own = {"ExperimentName": "other"}
        assert configs(experiment_config=own) == [own] * 2
    assert configs() == [None] * 2
