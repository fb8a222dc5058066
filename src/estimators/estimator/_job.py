"""A launched job, and what an estimator can do with its latest one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from estimators._backends.aws.foreign import is_mocked
from estimators._backends.protocol import ENDED
from estimators._jobs import TrainingJob
from estimators._util.mappings import without_none
from estimators._util.objects import is_a
from estimators._util.secrets import mask_text, secrets_of
from estimators.debugger import ProfilerConfig
from estimators.debugger.decision import region_has_debugger
from estimators.estimator import _monitoring
from estimators.estimator._settings import Settings
from estimators.exceptions import NoJobError, OptionError, UnexpectedStatusException
from estimators.local._choice import session_for
from estimators.session import Session

if TYPE_CHECKING:
    from estimators.analytics import TrainingJobAnalytics
    from estimators.debugger import FrameworkProfile, ProfilerRule


class LatestJob(Settings):
    """The methods of an estimator that concern the job it last launched or attached to."""

    latest_training_job: TrainingJob | None

    @property
    def _session(self) -> Session:
        return session_for(self.sagemaker_session, self.instance_type)

    @property
    def _is_mocked(self) -> bool:
        """Whether a launch would go to a mock. A local job runs whatever the session is."""
        return is_mocked(self.sagemaker_session) and not self._session.local_mode

    def _job(self) -> TrainingJob:
        if self.latest_training_job is None:
            raise NoJobError("No job yet. Call fit() first, or attach() to an existing job.")
        return self.latest_training_job

    def logs(self) -> None:
        """Print all of the job's log as text, and go on until the job has ended."""
        job = self._job()
        job._guards = self.guards  # so that an attached job can be given some
        job._follow(strict=job._is_strict, live=False)

    @property
    def training_job_analytics(self) -> TrainingJobAnalytics:
        """The job's metrics over time. Its `dataframe()` needs pandas."""
        from estimators.analytics import TrainingJobAnalytics

        job = self._job()
        return TrainingJobAnalytics(job.name, sagemaker_session=job.sagemaker_session)

    @property
    def model_data(self) -> Any:
        """Where the model is, once the job has ended; reading this waits for that.

        It is the archive's URI, or with `disable_output_compression` an `S3DataSource` mapping.
        """
        job = self._job()
        description = job.describe()
        if description.get("TrainingJobStatus") not in ENDED:
            job.wait(logs=False)
            description = job.describe()
        uri = description.get("ModelArtifacts", {}).get("S3ModelArtifacts")
        if not uri:
            status, reason = description["TrainingJobStatus"], description.get("FailureReason", "")
            message = f"The job {job.name} ended as {status} and left no model. {reason}"
            raise UnexpectedStatusException(
                mask_text(message, secrets_of(description)), ["Completed"], status
            )
        if description.get("OutputDataConfig", {}).get("CompressionType") != "NONE":
            return uri
        folder = {
            "S3Uri": uri.rstrip("/") + "/",
            "S3DataType": "S3Prefix",
            "CompressionType": "None",
        }
        return {"S3DataSource": folder}

    def latest_job_debugger_artifacts_path(self) -> str | None:
        """Return where the hook's tensors are, or None if the job had no hook."""
        return self._artifacts(self.debugger_hook_config, "debug-output")

    def latest_job_tensorboard_artifacts_path(self) -> str | None:
        """Return where the TensorBoard files are, or None if the job kept none."""
        return self._artifacts(self.tensorboard_output_config, "tensorboard-output")

    def latest_job_profiler_artifacts_path(self) -> str | None:
        """Return where the profiler's data is, or None if the profiler was off."""
        config = self.profiler_config
        return self._artifacts(config and not config.disable_profiler and config, "profiler-output")

    def _artifacts(self, config: Any, folder: str) -> str | None:
        name = self._job().name
        if not config:
            return None
        root = getattr(config, "s3_output_path", None) or self.output_path
        return f"{root.rstrip('/')}/{name}/{folder}"

    def enable_default_profiling(self) -> None:
        """Switch on system monitoring for the running job."""
        description = self._profiled_job().describe()
        if description.get("ProfilingStatus") == "Enabled":
            fix = "Use update_profiler() to change its settings."
            raise OptionError("profiler_config", "The profiler is on already.", fix)
        path = description.get("ProfilerConfig", {}).get("S3OutputPath") or self.output_path
        self._update_profiler(ProfilerConfig(s3_output_path=path))

    def disable_profiling(self) -> None:
        """Switch off the profiler of the running job."""
        job = self._profiled_job()
        if job.describe().get("ProfilingStatus") == "Disabled":
            raise OptionError("profiler_config", "The profiler is off already.", "Leave it so.")
        job._backend.update(job.name, {"ProfilerConfig": {"DisableProfiler": True}})

    def update_profiler(
        self,
        rules: Sequence[ProfilerRule] | None = None,
        system_monitor_interval_millis: int | None = None,
        s3_output_path: str | None = None,
        framework_profile_params: FrameworkProfile | None = None,
        disable_framework_metrics: bool = False,
    ) -> None:
        """Change the profiler's settings, or add profiler rules, while the job runs."""
        self._profiled_job()
        config = ProfilerConfig(
            s3_output_path, system_monitor_interval_millis, framework_profile_params
        )
        settings = (system_monitor_interval_millis, s3_output_path, framework_profile_params)
        if not (rules or any(settings) or disable_framework_metrics):
            raise OptionError("update_profiler", "Nothing is given.", "Pass a rule or a setting.")
        if disable_framework_metrics and framework_profile_params:
            message = "It is given together with disable_framework_metrics."
            raise OptionError("framework_profile_params", message, "Pass one of the two.")
        if not all(is_a(rule, "ProfilerRule") for rule in rules or ()):
            raise OptionError("rules", "A running job takes no others.", "Pass ProfilerRules only.")
        cleared: dict[str, Any] = {"ProfilingParameters": {}} if disable_framework_metrics else {}
        self._update_profiler(config, rules or (), cleared)

    def _profiled_job(self) -> TrainingJob:
        job, region = self._job(), self._context.region
        if not region_has_debugger(region):
            raise OptionError("region", f"{region} has no profiler.", "Train in another region.")
        return job

    def _update_profiler(
        self, config: ProfilerConfig, rules: Sequence[Any] = (), more: dict[str, Any] | None = None
    ) -> None:
        from estimators.s3 import S3Uploader

        job = self._job()
        rules, uploads = _monitoring.launchable(self, rules)
        for uri, path in uploads.items():
            self._session.default_bucket()
            S3Uploader.upload(path, uri.rpartition("/")[0], sagemaker_session=self._session)
        changes = without_none(
            ProfilerConfig=config._to_request_dict() | (more or {}),
            ProfilerRuleConfigurations=[r.to_profiler_rule_config_dict() for r in rules] or None,
        )
        job._backend.update(job.name, changes)
        if not config.s3_output_path:
            config.s3_output_path = getattr(self.profiler_config, "s3_output_path", None)
        self._derive(profiler_config=config)

    def enable_remote_debug(self) -> None:
        """Allow a shell in the running job's container, through Systems Manager."""
        self._update_remote_debug(True)

    def disable_remote_debug(self) -> None:
        """Take that away again."""
        self._update_remote_debug(False)

    def get_remote_debug_config(self) -> dict[str, Any] | None:
        return without_none(EnableRemoteDebug=self._enable_remote_debug) or None

    def get_session_chaining_config(self) -> dict[str, Any] | None:
        return without_none(EnableSessionTagChaining=self._enable_session_tag_chaining) or None

    def _update_remote_debug(self, enabled: bool) -> None:
        job = self._job()
        job._backend.update(job.name, {"RemoteDebugConfig": {"EnableRemoteDebug": enabled}})
        self._derive(_enable_remote_debug=enabled)
