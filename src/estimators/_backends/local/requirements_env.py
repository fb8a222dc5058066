"""A cached environment for a job's requirements, layered on the current one.

It sees the current environment's packages and pip installs only into it, so the user's own
environment never changes.
"""

import fcntl
import importlib.util
import re
import site
import sys
from collections.abc import Callable
from pathlib import Path

from estimators._backends.local.launchers import Kind
from estimators._backends.local.store import JobFolder
from estimators._util.text import text_of

#: A line that may name a file of the job's own, so that the list alone does not tell what it means.
_LOCAL_LINE = re.compile(r"^\s*(-|\.|[^#\n:]*(/|\.whl|\.tar\.gz|\.zip)|[^#\n]*file:)", re.M)


def interpreter(
    job: JobFolder, code: Path, kind: Kind, run: Callable[[list[str]], bool]
) -> str | None:
    """Return the Python that runs the code, or None if installing what it needs failed.

    `run` runs a command in the code's folder and tells whether it went well.
    """
    requirements = code / "requirements.txt"
    wanted = ["-r", requirements.name] if requirements.is_file() else []
    wanted += ["."] if kind == "package" else []
    if kind == "command" or not wanted:  # the toolkit installs nothing for a shell script
        return sys.executable
    import hashlib  # like venv below, slow to load for the jobs that install nothing

    listed = ""
    if requirements.is_file():  # pip is the one to refuse a list that is not text
        with open(requirements, "rb") as saved, text_of(saved, "replace") as text:
            listed = text.read()
    key = hashlib.sha256(f"{sys.executable}\n{sys.version}\n{listed}".encode())
    if kind == "package" or _LOCAL_LINE.search(listed):
        with open(job.code, "rb") as file:
            while chunk := file.read(1 << 20):
                key.update(chunk)
    folder = job.home / "environments" / key.hexdigest()[:24]
    python = str(folder / "bin" / "python")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            _create(folder)
            # --no-user overrules a pip.conf that would install into the user's own packages.
            install = ["pip", "install", "--disable-pip-version-check", "--no-user"]
            if not run([python, "-m", *install, *wanted]):
                return None
            (folder / "complete").touch()
    return python


def _create(folder: Path) -> None:
    import sysconfig
    import venv

    venv.create(folder, clear=True, symlinks=True, with_pip=not importlib.util.find_spec("pip"))
    places = {"base": str(folder), "platbase": str(folder)}
    scheme = "venv" if "venv" in sysconfig.get_scheme_names() else "posix_prefix"
    packages = Path(sysconfig.get_path("purelib", scheme, places))
    below = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
    # addsitedir, not bare paths, so that the .pth files of editable installs take effect too.
    lines = [f"import site; site.addsitedir({path!r})\n" for path in below]
    (packages / "below.pth").write_text("".join(lines))
