"""Code that is surprisingly large."""

from collections import Counter
from collections.abc import Iterator

from estimators._core.findings import Check, Finding
from estimators._plan.checks.subject import Subject
from estimators._util.text import counted, size_text

LARGE = Check(
    "SRC009", "warning", "The code is surprisingly large",
    "Over 100 MB or 10,000 files tends to mean data, checkpoints or an environment among the code.",
    "Leave those out with .estimatorsignore, and pass data as a channel.",
    "# with a file of 101 MB\nsource_dir: .",
)  # fmt: skip

_MOST_BYTES, _MOST_FILES = 100_000_000, 10_000
_PARTS_NAMED = 3


def find(subject: Subject) -> Iterator[Finding]:
    files = subject.job.source.files if subject.job.source else []
    total = sum(file.size for file in files)
    if total <= _MOST_BYTES and len(files) <= _MOST_FILES:
        return
    sizes: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for file in files:
        part = "".join(file.name.partition("/")[:2])
        sizes[part] += file.size
        counts[part] += 1
    biggest = (sizes if total > _MOST_BYTES else counts).most_common(_PARTS_NAMED)
    parts = ", ".join(
        f"{p} ({size_text(sizes[p])}, {counted(counts[p], 'file')})" for p, _ in biggest
    )
    option = "source_dir" if subject.job.options["source_dir"] else "dependencies"
    whole = f"{size_text(total)} in {counted(len(files), 'file')}"
    yield LARGE(option, f"The code is {whole}. Its biggest parts are {parts}.")
