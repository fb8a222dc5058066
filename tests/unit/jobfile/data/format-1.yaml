# Every later release must load this file and give the same job. Never edit it.
version: 1
estimator: pytorch
job_name: format-one
x-gpus: &gpus {instance_type: ml.p4d.24xlarge, instance_count: 2}
<<: *gpus
framework_version: 1.12
py_version: py38
role: arn:aws:iam::123456789012:role/${FORMAT_ONE_ROLE:-SageMakerRole}
source_dir: src
entry_point: train.py
dependencies: [train.sh]
code_location: s3://data-bucket/code
container_log_level: 10
volume_size: 100
max_run: 7200
use_spot_instances: true
max_wait: 14400
max_pending_time: 1800
max_retry_attempts: 2
input_mode: FastFile
output_path: s3://data-bucket/out
output_kms_key: alias/results
disable_output_compression: true
base_job_name: unused
tags: {team: vision, cost-centre: 0042}
subnets: [subnet-0123456789abcdef0]
security_group_ids: [sg-0123456789abcdef0]
encrypt_inter_container_traffic: true
enable_network_isolation: false
enable_sagemaker_metrics: true
enable_infra_check: true
enable_remote_debug: false
enable_session_tag_chaining: true
model_uri: s3://data-bucket/model.tar.gz
model_channel_name: start
distribution:
  mpi: {enabled: true, processes_per_host: 8}
environment: {NCCL_DEBUG: INFO, THREADS: 4, FLAG: on, PLAIN: "$${HOME}"}
hyperparameters:
  epochs: 3
  lr: 1e-3
  lang: no
  amp: true
  zip: 01234
  layers: [64, 32]
  schedule: {warmup: 0.1}
  resume: null
metric_definitions:
  - {Name: "train:loss", Regex: 'loss=(\S+)'}
experiment_config: {ExperimentName: spirals, TrialName: first}
inputs:
  validation: s3://data-bucket/validation
  train:
    s3_data: s3://data-bucket/train.manifest
    s3_data_type: AugmentedManifestFile
    attribute_names: [source-ref, label]
    distribution: ShardedByS3Key
    content_type: application/x-recordio
    record_wrapping: RecordIO
    compression: Gzip
    input_mode: Pipe
    shuffle_config: {seed: 7}
  shared:
    file_system_id: fs-0123456789abcdef0
    file_system_type: FSxLustre
    directory_path: /fsx/data
    file_system_access_mode: rw
tensorboard_output_config: {s3_output_path: s3://data-bucket/tensorboard}
debugger_hook_config:
  s3_output_path: s3://data-bucket/tensors
  hook_parameters: {save_interval: 100}
  collection_configs:
    - {name: weights, parameters: {save_interval: 500}}
profiler_config:
  system_monitor_interval_millis: 1000
  framework_profile_params:
    detailed_profiling_config: {start_step: 5, num_steps: 2}
    dataloader_profiling_config: {start_step: 7, metrics_regex: ".*"}
    python_profiling_config: {start_step: 9, python_profiler: cprofile, cprofile_timer: cpu_time}
    horovod_profiling_config: {start_step: 11}
    smdataparallel_profiling_config: {start_step: 13}
rules:
  - overfit
  - builtin: loss_not_decreasing
    name: flat-loss
    rule_parameters: {num_steps: 20}
    collections_to_save: [{name: losses, parameters: {save_interval: 50}}]
    actions: {stop_training: true, email: team@example.com}
  - {builtin: LowGPUUtilization, rule_parameters: {threshold_p95: 60}}
  - name: own
    image_uri: 864354269164.dkr.ecr.us-east-1.amazonaws.com/sagemaker-debugger-rule-evaluator:latest
    instance_type: ml.t3.medium
    volume_size_in_gb: 10
    source: train.py
    rule_to_invoke: OwnRule
request_overrides:
  StoppingCondition: {MaxPendingTimeInSeconds: 3600}
guards:
  - not_finite
  - stall: {seconds: 600, stop: true}
  - idle_gpu: {below: 5}
  - plateau: {metric: "train:loss", patience: 3, mode: min, min_delta: 0.001}
  - must_reach: {metric: "train:loss", target: 0.1, mode: min, stop: false}
strict: false
ignore_checks: [RUN005]
