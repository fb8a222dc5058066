"""Compare requests."""

import copy
import json


def comparable(request):
    """Return a copy with the collections in a fixed order: v2 keeps them in a set."""
    request = copy.deepcopy(request)
    collections = request.get("DebugHookConfig", {}).get("CollectionConfigurations", [])
    collections.sort(key=lambda entry: json.dumps(entry, sort_keys=True))
    return request
