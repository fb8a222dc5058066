"""Print what is masked in real settings and logs, and how long a line takes.

FOLDER holds scripts/cases.jsonl, with `kwargs` on each line, and logs/*/*.json, each with `lines`.
A seeded third of both is set aside, and `--held-out` reads that third in place of the rest.
"""

import argparse
import json
import random
import time
from pathlib import Path

from estimators._util.secrets import MASK, is_secret, mask_text


def part(items, held_out):
    random.Random(11).shuffle(items)
    return items[: len(items) // 3] if held_out else items[len(items) // 3 :]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    asked = parser.parse_args()

    cases = (asked.folder / "scripts" / "cases.jsonl").read_text().splitlines()
    settings = [
        setting
        for case in part(cases, asked.held_out)
        for option, value in json.loads(case)["kwargs"].items()
        if option in ("hyperparameters", "environment", "env") and isinstance(value, dict)
        for setting in value.items()
    ]
    names = [name for name, value in settings if is_secret(name, json.dumps(value))]
    print(f"{len(names)} of {len(settings):,} settings are secrets: {sorted(set(names))}")

    logs = part(sorted(asked.folder.glob("logs/*/*.json")), asked.held_out)
    lines = [line["text"] for log in logs for line in json.loads(log.read_text())["lines"]]
    start = time.process_time()
    shown = [mask_text(line) for line in lines]
    each = (time.process_time() - start) / len(lines)
    changed = [new for old, new in zip(lines, shown, strict=True) if new != old]
    print(
        f"{len(changed)} of {len(lines):,} lines are masked, at {each * 1e6:.1f} us a line, after:"
    )
    for before in sorted({piece[-40:] for line in changed for piece in line.split(MASK)[:-1]}):
        print(f"  {before!r}")


if __name__ == "__main__":
    main()
