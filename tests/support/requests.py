"""Compare requests."""

import copy
import json


def comparable(request):
    """Return a copy with the collections in a fixed order: v2 keeps them in a set."""
    request = copy.deepcopy(request)
    collections = request.get("DebugHookConfig", {}).get("CollectionConfigurations", [])
    collections.sort(key=lambda entry: json.dumps(entry, sort_keys=True))
    return request


def least_job(name, **members):
    """Return the smallest CreateTrainingJob request that every supported botocore sends."""
    return {
        "TrainingJobName": name,
        "RoleArn": "arn:aws:iam::123456789012:role/r",
        "AlgorithmSpecification": {"TrainingInputMode": "File"},
        "OutputDataConfig": {"S3OutputPath": "s3://bkt/"},
        "ResourceConfig": {"VolumeSizeInGB": 1},
        "StoppingCondition": {},
        **members,
    }
