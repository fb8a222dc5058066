"""Plan other people's scripts, and print each finding about a script or its files as JSON.

    python scripts/measure_script_checks.py FOLDER

FOLDER/cases.jsonl has a line for each script: `id`, `author`, `kind` (training or serving),
`class` (such as pytorch.PyTorch), `folder`, `kwargs`, `channels` (null if unknown), and
`unresolved`, the arguments whose values were guessed or left out. No script is run.
"""

import json
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from estimators import Finding

FAMILIES = ("SCR", "SRC")
ROLE = "arn:aws:iam::123456789012:role/SageMakerRole"
MODEL = "s3://some-bucket/model.tar.gz"
OWN_IMAGE = "123456789012.dkr.ecr.us-east-1.amazonaws.com/own:1"


def findings_of(case: dict[str, Any]) -> Iterator[Finding]:
    options = {**case["kwargs"], "role": ROLE}
    for name in ("sagemaker_session", "code_location"):
        options.pop(name, None)
    # A misspelled option is another check's finding, and would end the plan.
    options["ignore_checks"] = ["OPT001"]
    if {"image_uri", "image"} & set(case["unresolved"]):
        options["image_uri"] = OWN_IMAGE
    if "model_uri" in case["unresolved"]:
        options["model_uri"] = MODEL
    build = resolve_name(f"estimators.{case['class']}")
    if case["kind"] == "serving":
        model = build(**options | {"model_data": MODEL})
        yield from model.plan(1, "ml.m5.xlarge").findings
        return
    if "train_instance_type" not in options:
        options.setdefault("instance_type", "ml.g5.xlarge")
    inputs = {name: f"s3://some-bucket/{name}" for name in case["channels"] or ()}
    for finding in build(**options).plan(inputs or None).findings:
        guessed = any(f"hyperparameters.{key}" in case["unresolved"] for key in finding._at)
        if guessed and "invalid" in finding.message:
            continue
        if case["channels"] is not None or finding.option != "inputs":
            yield finding


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ["AWS_DEFAULT_REGION"] = "us-east-1"
    for line in Path(sys.argv[1], "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        os.chdir(case["folder"])
        try:
            found = [(f.severity, str(f)) for f in findings_of(case) if f.code[:3] in FAMILIES]
        except (ValueError, TypeError) as error:
            found = [("unplanned", str(error))]
        for severity, text in found:
            print(json.dumps({"id": case["id"], "severity": severity, "text": text}))
