"""The request's members by the names of the arguments that users set them with."""

#: The options that are objects. The user of any other writes the request's own keys.
_OBJECTS = frozenset(
    {"inputs", "instance_groups", "rules"}
    | {"debugger_hook_config", "profiler_config", "tensorboard_output_config"}
)
_ARGUMENTS = {
    "AttributeNames": "attribute_names",
    "ChannelName": "name",
    "CollectionConfigurations": "collection_configs",
    "CollectionName": "name",
    "CollectionParameters": "parameters",
    "CompressionType": "compression",
    "ContentType": "content_type",
    "DirectoryPath": "directory_path",
    "FileSystemAccessMode": "file_system_access_mode",
    "FileSystemId": "file_system_id",
    "FileSystemType": "file_system_type",
    "HookParameters": "hook_parameters",
    "InputMode": "input_mode",
    "InstanceCount": "instance_count",
    "InstanceGroupName": "instance_group_name",
    "InstanceGroupNames": "instance_groups",
    "InstanceType": "instance_type",
    "LocalPath": "container_local_output_path",
    "RecordWrapperType": "record_wrapping",
    "RuleConfigurationName": "name",
    "RuleEvaluatorImage": "image_uri",
    "RuleParameters": "rule_parameters",
    "S3DataDistributionType": "distribution",
    "S3DataType": "s3_data_type",
    "S3OutputPath": "s3_output_path",
    "S3Uri": "s3_data",
    "VolumeSizeInGB": "volume_size_in_gb",
}


def as_written(option: str, step: str | int) -> str | int:
    """Return a step of a request's path as the user of `option` knows it."""
    return _ARGUMENTS.get(str(step), step) if option in _OBJECTS else step
