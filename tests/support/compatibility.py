"""The ids of the differences that docs/compatibility.md lists."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "compatibility.md"


def listed(area):
    section = PAGE.read_text().split(f"\n## Differences in {area}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`[a-z-]+`(?:, `[a-z-]+`)*) \|", section, re.MULTILINE)
    return set(re.findall(r"[a-z-]+", " ".join(first_cells)))
