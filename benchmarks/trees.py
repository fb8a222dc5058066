"""The source trees that are packed."""

import importlib.util
import random
import shutil
from pathlib import Path


def small(folder):
    folder.mkdir(parents=True)
    (folder / "train.py").write_text("print('training')\n")
    return folder


def realistic(folder, files=3200, size=85_000_000):
    """Real code and real binaries, taken from packages that v2 installs."""
    small(folder)
    found = []
    for package in ("sagemaker", "pandas", "numpy", "boto3"):
        root = Path(importlib.util.find_spec(package).origin).parent
        paths = sorted(p for p in root.rglob("*") if p.is_file() and p.suffix != ".pyc")
        found += [(path, Path(package, path.relative_to(root))) for path in paths]
    by_size = sorted(found, key=lambda item: -item[0].stat().st_size)
    chosen = [by_size[index % len(by_size)] for index in range(files - 1)]
    # Repeat large files in the place of small ones until the tree has its size.
    total = sum(path.stat().st_size for path, _ in chosen)
    for index in range(files - 1):
        if total >= size:
            break
        larger = by_size[20 + index % 40]
        total += larger[0].stat().st_size - chosen[-1 - index][0].stat().st_size
        chosen[-1 - index] = larger
    for number, (path, name) in enumerate(chosen):
        target = folder / name.with_name(f"{number}-{name.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return folder


def many(folder, files):
    small(folder)
    for number in range(files):
        path = folder / f"package{number // 100}" / f"module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 100)
    return folder


def huge(folder, size=2_000_000_000, files=20):
    """Bytes that do not compress, which is the worst case for memory."""
    small(folder)
    block = random.Random(0).randbytes(10_000_000)
    for number in range(files):
        with open(folder / f"weights{number}.bin", "wb") as file:
            for _ in range(size // files // len(block)):
                file.write(block)
    return folder
