"""Seeded combinations of every option that v2's estimators take."""

import random

from tests.support.cases import IMAGE, OFF, ON, ROLE, VERSIONS, New, case, group, rule, team_hook

S3 = "s3://data-bucket"
ARN = "arn:aws:{}:us-east-1:123456789012:{}".format
CUSTOM = ("Mine", IMAGE, "ml.t3.medium", 10)
COLLECTION = New("debugger.CollectionConfig", "weights", {"save_interval": "10"})
PROFILER_RULE = New("debugger.ProfilerRule.sagemaker", New("debugger.rule_configs.ProfilerReport"))
PROFILER = New("debugger.ProfilerConfig", profile_params=New("debugger.profiler.Profiler"))


def each(option, *values):
    return [{option: value} for value in values]


#: Of each list, a case gets one entry or none.
OPTIONS = [
    each("role", "SageMakerRole"),
    each("keep_alive_period_in_seconds", 0, 600),
    each("volume_size", 5, 500),
    each("volume_kms_key", "alias/volume"),
    each("max_run", 60, 7200),
    each("input_mode", "File", "Pipe", "FastFile"),
    each("output_path", None, None, S3, f"{S3}/a/b/"),
    each("output_kms_key", "alias/output"),
    each("base_job_name", "base"),
    each("tags", [], {}, {"team": "a", "n": 1}, [{"Key": "cost", "Value": "mine"}]),
    [{"subnets": ["subnet-1"], "security_group_ids": ["sg-1", "sg-2"]}],
    [{"model_uri": f"{S3}/m.tar.gz"}, {"model_uri": f"{S3}/m", "model_channel_name": "start"}],
    each("metric_definitions", [], [{"Name": "loss", "Regex": "loss=(.*)"}]),
    each("encrypt_inter_container_traffic", True, False),
    [{"use_spot_instances": True, "max_wait": 90000}, {"use_spot_instances": False}],
    each("checkpoint_s3_uri", f"{S3}/saved"),
    each("checkpoint_local_path", "/saved"),
    each(
        "rules",
        [],
        [rule("overfit"), rule("vanishing_gradient", collections_to_save=[COLLECTION])],
        [rule("loss_not_decreasing", actions=New("debugger.rule_configs.StopTraining"))],
        [PROFILER_RULE],
        [PROFILER_RULE, rule("overfit", name="Named", rule_parameters={"patience": "3"})],
        [
            New(
                "debugger.Rule.custom",
                *CUSTOM,
                "train.py",
                "Mine",
                collections_to_save=[COLLECTION],
            )
        ],
        [New("debugger.ProfilerRule.custom", *CUSTOM, f"{S3}/rule.py", "Mine")],
    ),
    each(
        "debugger_hook_config",
        *(True, False, {}, New("debugger.DebuggerHookConfig")),
        New("debugger.DebuggerHookConfig", f"{S3}/t", "/t", {"save_interval": "5"}, [COLLECTION]),
    ),
    each("tensorboard_output_config", New("debugger.TensorBoardOutputConfig", f"{S3}/tb", "/tb")),
    each("enable_sagemaker_metrics", True, False, None),
    each("enable_network_isolation", True, False),
    each(
        "profiler_config",
        PROFILER,
        New("debugger.ProfilerConfig", f"{S3}/profile", 500),
        New("debugger.ProfilerConfig", disable_profiler=True),
        New("debugger.ProfilerConfig", None, 100, New("debugger.FrameworkProfile", start_step=3)),
    ),
    each("disable_profiler", True, False),
    each("environment", {}, {"A": "1", "TEAM": "mine"}),
    each("max_retry_attempts", 1, 3),
    [
        {"source_dir": None},
        {"source_dir": "src"},
        {"source_dir": "src", "entry_point": "train.sh"},
        {"source_dir": None, "entry_point": "src/train.py"},
        {"source_dir": None, "dependencies": ["src", "train.sh"]},
    ],
    each(
        "hyperparameters",
        {},
        {"epochs": 3, "lr": 1e-5, "name": "a b", "flag": False, "nothing": None, "é": "ü"},
        {"layers": [1, 2], "nested": {"a": "b"}, 7: "7", "model_dir": "/mine"},
    ),
    each("container_log_level", 10),
    each("code_location", f"{S3}/code", "s3://code-bucket", "s3://code-bucket/a/"),
    each("training_repository_access_mode", "Vpc", "Platform"),
    each("training_repository_credentials_provider_arn", ARN("lambda", "function:login")),
    each("enable_infra_check", True, False),
    each("container_entry_point", ["python", "run.py"]),
    each("container_arguments", ["--fast"]),
    each("disable_output_compression", True, False),
    each("enable_remote_debug", True, False),
    each("enable_session_tag_chaining", True, False),
    each("training_plan", ARN("sagemaker", "training-plan/plan")),
    each("instance_placement_config", {"EnableMultipleJobs": True}),
    each("image_uri", IMAGE),
    [{"script_mode": True}, {"env": {"A": "1"}}, {"image_name": f"{IMAGE}-v1"}],
]
MORE = {
    "TensorFlow": each("model_dir", False, f"{S3}/model", "/opt/ml/model"),
    "XGBoost": each("image_uri_region", "eu-west-1"),
    "SKLearn": each("image_uri_region", "eu-west-1"),
    "Estimator": [{"entry_point": None, "source_dir": None, "dependencies": None}],
}
RELEASES = {
    "PyTorch": "1.2.0/py3 1.6.0/py36 1.8.1/py36 1.11.0/py38 1.12/py38 1.13.1/py39 2.1/py310 "
    "2.2.0/py310 2.3.1/py311 2.4.1/py311 2.5.1/py311 2.6/py312 2.8.0/py312",
    "TensorFlow": "1.14/py3 1.15.2/py37 2.3.1/py37 2.4.1/py37 2.9/py39 2.14.1/py310 2.19/py312",
    "MXNet": "1.4.1/py3 1.6.0/py3 1.8.0/py37",
    "XGBoost": "0.90-2/py3 1.0-1/py3 1.2-2/py3 1.5-1/py3",
    "SKLearn": "0.20.0/py3 0.23-1/py3 1.0-1/py3",
}
TRANSFORMERS = [
    {"transformers_version": "4.6.1", "pytorch_version": "1.7.1", "py_version": "py36"},
    {"transformers_version": "4.26", "pytorch_version": "1.13", "py_version": "py39"},
    {"transformers_version": "4.49.0", "pytorch_version": "2.5.1", "py_version": "py311"},
    {
        "transformers_version": "4.17.0",
        "pytorch_version": None,
        "tensorflow_version": "2.6.3",
        "py_version": "py38",
    },
]
MACHINES = ("ml.c5.xlarge", "ml.g5.12xlarge", "ml.p3.16xlarge", "ml.p4d.24xlarge", "ml.p5.48xlarge")
MPI = {"enabled": True, "processes_per_host": 4, "custom_mpi_options": "-x A=1"}
DATA = {"smdistributed": {"dataparallel": ON}}
MODEL = {"smdistributed": {"modelparallel": {**ON, "parameters": {"partitions": 2, "ddp": True}}}}
COMMON = [{}, {"mpi": ON}, {"mpi": MPI}, {"mpi": OFF}, {"parameter_server": ON}]
LIBRARIES = [
    DATA,
    {"smdistributed": {"dataparallel": {**ON, "custom_mpi_options": "-verbose"}}},
    {"smdistributed": {"dataparallel": OFF}},
    {**MODEL, "mpi": MPI},
]
TORCH = [
    *({name: switch} for name in ("torch_distributed", "pytorchddp") for switch in (ON, OFF)),
    *({"torch_distributed": ON, **more} for more in (DATA, MODEL, {"mpi": ON}, {"pytorchddp": ON})),
    {"torch_distributed": OFF, "mpi": ON, **MODEL},
    {"torch_distributed": {"enabled": "true"}},
    {"pytorchxla": ON},
]
DISTRIBUTIONS = {
    "PyTorch": COMMON + LIBRARIES + TORCH,
    "HuggingFace": COMMON + LIBRARIES + TORCH,
    "TensorFlow": COMMON
    + LIBRARIES
    + [{"multi_worker_mirrored_strategy": switch} for switch in (ON, OFF)]
    + [{"parameter_server": OFF}, {"parameter_server": ON, "mpi": {"enabled": 1}}],
    "MXNet": [*COMMON, {"mpi": {**ON, "custom_mpi_options": "-x A=1"}}],
}
V1_NAMES = "instance_count instance_type max_run use_spot_instances max_wait volume_size"
TEAM_SETTINGS = {
    "RoleArn": f"{ROLE}Team",
    "Environment": {"TEAM": "vision"},
    "Tags": [{"Key": "cost", "Value": "42"}, {"Key": "site", "Value": "a"}],
    "EnableNetworkIsolation": True,
    "EnableInterContainerTrafficEncryption": True,
    "OutputDataConfig": {"KmsKeyId": "alias/team-output"},
    "ResourceConfig": {"VolumeKmsKeyId": "alias/team-volume"},
    "VpcConfig": {"Subnets": ["subnet-9"], "SecurityGroupIds": ["sg-9"]},
    "ProfilerConfig": {"DisableProfiler": True},
}
SESSIONS = [
    {"default_bucket": "code-bucket", "default_bucket_prefix": "team/a"},
    {"settings": New("session_settings.SessionSettings", encrypt_repacked_artifacts=False)},
]
SHARDED = New("inputs.TrainingInput", f"{S3}/x", "ShardedByS3Key", "Gzip", input_mode="Pipe")
INPUTS = [
    None,
    f"{S3}/train",
    SHARDED,
    {"train": SHARDED, "test": f"{S3}/test"},
    New("inputs.TrainingInput", f"{S3}/x", shuffle_config=New("inputs.ShuffleConfig", 1)),
    {"files": New("inputs.FileSystemInput", "fs-0123456789abcdef0", "EFS", "/data")},
]


def releases(kind):
    if kind == "HuggingFace":
        return [VERSIONS[kind], *TRANSFORMERS]
    pairs = [text.split("/") for text in RELEASES.get(kind, "").split()]
    return [VERSIONS[kind], *({"framework_version": v, "py_version": py} for v, py in pairs)]


def distributed(kind):
    """Return every distribution of a class, with every release, on the instance types in turn."""
    pairs = [(d, release) for d in DISTRIBUTIONS[kind] for release in releases(kind)]
    pick = random.Random(kind).choice
    return [
        case(kind, **release, distribution=d, instance_type=pick(MACHINES), instance_count=2)
        for d, release in pairs
    ]


def generated(kind, seed):
    random_ = random.Random(f"{kind}-{seed}")
    pick, density = random_.choice, random_.choice((0.1, 0.25, 0.5))

    def sometimes(chance):
        return random_.random() < chance

    options = dict(pick(releases(kind)))
    for choices in [*OPTIONS, MORE.get(kind, [{}])]:
        options |= pick(choices) if sometimes(density) else {}
    if options.get("use_spot_instances"):
        options.pop("keep_alive_period_in_seconds", None)
    if kind in DISTRIBUTIONS and sometimes(0.5):
        name = "distributions" if sometimes(0.15) else "distribution"
        options[name] = pick(DISTRIBUTIONS[kind])
    if kind != "SKLearn" and sometimes(0.2):
        groups = [group("gpus", pick(MACHINES[1:]), 2), group("cpus", MACHINES[0], 1)]
        options["instance_groups"] = random_.sample(groups, pick((1, 2)))
        if options.get("distribution") and len(options["instance_groups"]) > 1:
            options["distribution"] = {**options["distribution"], "instance_groups": groups[:1]}
    elif kind != "SKLearn":
        options |= {"instance_type": pick(MACHINES), "instance_count": pick((1, 1, 3))}

    if kind != "SKLearn" and options.get("instance_type") not in ("ml.c5.xlarge", "ml.p3.16xlarge"):
        options.pop("volume_kms_key", None)  # a local disk takes no key

    where = {"fit": {"inputs": pick(INPUTS)}, "defaults": {}}
    if sometimes(0.2):
        where["fit"]["experiment_config"] = {"ExperimentName": "e", "TrialName": "t"}
    if sometimes(0.3):
        chosen = {name: value for name, value in TEAM_SETTINGS.items() if sometimes(0.5)}
        where["defaults"] = {"TrainingJob": chosen, **team_hook(pick((True, False)))}
    if sometimes(0.3):
        where |= pick([*each("session", *SESSIONS), *each("region", "cn-north-1", "eu-south-2")])
    made = case(kind, where=where, **options)
    if where["defaults"] and "RoleArn" in where["defaults"]["TrainingJob"] and sometimes(0.5):
        del made.options["role"]
    for name in (*V1_NAMES.split(), "volume_kms_key"):
        if name in made.options and sometimes(0.1):
            made.options[f"train_{name}"] = made.options.pop(name)
    return made
