"""Write the data that all the examples learn: which of three spiral arms a point lies on.

No straight line separates the arms, and two of the four features are noise.
Each CSV row is the label, then the features.
"""

import argparse
from pathlib import Path

import numpy as np

#: Several training files, so that ShardedByS3Key has something to divide among hosts.
FILES = {"train": 4, "validation": 1}
ROWS_PER_FILE = 1500


def write(folder: Path, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    for channel, count in FILES.items():
        (folder / channel).mkdir(parents=True, exist_ok=True)
        for part in range(count):
            arm = random.integers(3, size=ROWS_PER_FILE)
            radius = random.uniform(0.2, 2.0, ROWS_PER_FILE)
            angle = 2 * np.pi * arm / 3 + 4 * radius + random.normal(0, 0.35, ROWS_PER_FILE)
            noise = random.normal(size=(ROWS_PER_FILE, 2))
            rows = np.column_stack([arm, radius * np.cos(angle), radius * np.sin(angle), noise])
            np.savetxt(folder / channel / f"part-{part}.csv", rows, fmt="%.5g", delimiter=",")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "data")
    folder = parser.parse_args().folder
    write(folder)
    print(f"Wrote {folder}")
