"""One host's /opt/ml: a real folder, which a private mount shows at that path where it can."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from estimators._backends.local import contract, launchers, pipes
from estimators._backends.local.cluster import Cluster
from estimators._backends.local.store import JobFolder
from estimators._backends.local.synced_folders import synced_folders
from estimators._core.hyperparameters import script_arguments
from estimators._core.sandbox.spawn import NAMES_FOLDER
from estimators._plan.source.unpack import unpack
from estimators._util.home import local_path

OPT_ML = "/opt/ml"
_FOLDERS = "code input/config input/data model output/data output/intermediate"


class Host:
    """Making one lays its folder out afresh. `report` takes what goes wrong with its pipes."""

    def __init__(
        self,
        job: JobFolder,
        cluster: Cluster,
        name: str,
        attempt: int,
        report: Callable[[str], None],
    ) -> None:
        self.name = name
        self.folder = job.work / f"attempt-{attempt}" / name
        self._job, self._cluster, self._report = job, cluster, report
        #: Where the script sees the folder.
        self._root = OPT_ML if cluster.isolated else str(self.folder)
        #: Container paths that are elsewhere for the script, so that settings must be rewritten.
        self._moved = {} if cluster.isolated else {OPT_ML: self._root}
        self._mounts: list[tuple[str, str, bool]] = []
        #: What is shown at a place in the folder, but is really elsewhere.
        self._shown: dict[Path, Path] = {}
        for relative in _FOLDERS.split():
            (self.folder / relative).mkdir(parents=True)
        if cluster.isolated:
            self._mount_root()
        self._unpack_code()
        self._share(job.work / "shared", f"{OPT_ML}/shared")
        configs = contract.config_files(cluster, name)
        self._share_kept(configs)
        for channel in contract.channels_of(cluster, name):
            self._lay_channel(channel)
        self._configs = self._relocated(configs)
        for config, content in self._configs.items():
            (self.folder / "input" / "config" / f"{config}.json").write_text(json.dumps(content))

    @property
    def kind(self) -> launchers.Kind:
        script = str(self._cluster.setting("sagemaker_program"))
        return launchers.kind_of(script, (self.folder / "code" / "setup.py").exists())

    def order(self, python: str) -> dict[str, Any]:
        """Return what `host_init` needs to run the script with an interpreter."""
        cluster = self._cluster
        arguments = script_arguments(self._configs["hyperparameters"])
        code = f"{self._root}/code"
        asked = self._relocated(cluster.request.get("Environment", {}))
        paths = [code, None if cluster.isolated else NAMES_FOLDER]
        paths += [asked.pop("PYTHONPATH", None), os.environ.get("PYTHONPATH")]
        programs = [Path(python).parent, Path(sys.executable).parent, os.environ.get("PATH")]
        environment = {
            "AWS_REGION": str(cluster.setting("sagemaker_region") or ""),
            **{name: value for name, value in os.environ.items() if not name.startswith("SM_")},
            "PATH": os.pathsep.join(str(path) for path in programs if path),
            "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path),
            "PYTHONUNBUFFERED": "1",
            "PWD": code,
            **launchers.variables(cluster, self.name),
            **asked,
            **contract.variables(cluster, self.name, self._configs, self._root),
        }
        return {
            "command": launchers.command(cluster, self.name, self.kind, python, arguments),
            "folder": code,
            "environment": environment,
            "host": self.name,
            "mounts": self._mounts,
        }

    def contents(self, relative: str) -> Iterator[tuple[Path, Path]]:
        """Yield what the script sees under a folder of the root: each name, and its real path."""
        top = self.folder / relative
        pending = [(Path(), self._shown.get(top, top))]
        for inner, folder in pending:
            for path in folder.iterdir() if folder.is_dir() else ():
                real = self._shown.get(path, path)
                yield inner / path.name, real
                if not real.is_symlink():
                    pending.append((inner / path.name, real))

    def _mount_root(self) -> None:
        hosts = self.folder.with_name(f"{self.name}.hosts")
        hosts.write_bytes(self._cluster.hosts_file().encode() + Path("/etc/hosts").read_bytes())
        self._mounts += [(str(self.folder), OPT_ML, False), (str(hosts), "/etc/hosts", True)]

    def _unpack_code(self) -> None:
        code = self.folder / "code"
        unpack(self._job.code, code)
        script = code / str(self._cluster.setting("sagemaker_program"))
        if self.kind == "command" and script.is_file():
            script.chmod(0o755)

    def _share_kept(self, configs: dict[str, Any]) -> None:
        taken: list[Path] = []
        for name, synced in synced_folders(self._cluster.request, self._job.work).items():
            target = Path(configs[synced.config]["LocalPath"])
            # One folder would hide the other, and what the script saved there would be lost.
            overlaps = any(target.is_relative_to(t) or t.is_relative_to(target) for t in taken)
            if name == "checkpoints" or not (overlaps or target == Path(OPT_ML, "output")):
                self._share(synced.folder, str(target))
                taken.append(target)

    def _share(self, folder: Path, target: str) -> None:
        """Show a folder that all hosts write to at a container path."""
        folder.mkdir(parents=True, exist_ok=True)
        target = os.path.normpath(target)
        if target.startswith(f"{OPT_ML}/"):
            self._show(folder, os.path.relpath(target, OPT_ML), read_only=False)
        elif self._cluster.isolated and os.path.exists("/" + target.split("/")[1]):
            self._mounts.append((str(folder), target, False))
        else:
            self._moved[target] = str(folder)

    def _show(self, source: Path, relative: str, *, read_only: bool) -> None:
        """Show a file or folder under the root without copying it."""
        place = self.folder / relative
        place.parent.mkdir(parents=True, exist_ok=True)
        if place.is_dir():  # such as checkpoints that are kept in /opt/ml/model
            place.rmdir()
        self._shown[place] = source.resolve()
        if self._cluster.isolated:  # a mount, since `find` and `os.walk` do not enter a link
            place.mkdir() if source.is_dir() else place.touch()
            self._mounts.append((str(source), f"{OPT_ML}/{relative}", read_only))
        else:
            place.symlink_to(source)

    def _lay_channel(self, channel: dict[str, Any]) -> None:
        cluster, name = self._cluster, channel["ChannelName"]
        origin = channel["DataSource"]["S3DataSource"]
        users = local_path(origin["S3Uri"])
        source = users or self._job.work / "inputs" / name
        mode = contract.mode_of(cluster, channel)
        # In File mode each host has its own download, and may write beside it, as on AWS.
        is_own = not users and mode == "File"
        is_sharded = origin.get("S3DataDistributionType") == "ShardedByS3Key"
        readers = contract.readers(cluster, channel) if is_sharded else [self.name]
        if mode != "Pipe" and len(readers) == 1 and not is_own:
            relative = f"input/data/{name}" + ("" if source.is_dir() else f"/{source.name}")
            self._show(source, relative, read_only=True)
            return
        files = _files_in(source)[readers.index(self.name) :: len(readers)]
        if mode == "Pipe":
            pipes.serve(channel, files, self.folder / "input" / "data", self._report)
            return
        # Any other shard is links into the whole, which is shown beside the channels.
        whole = f"input/sources/{name}/{source.name}"
        if not is_own:
            self._show(source, whole, read_only=True)
        (self.folder / "input" / "data" / name).mkdir()
        for file in files:
            inner = file.relative_to(source)
            link = self.folder / "input" / "data" / name / (inner if inner.name else file.name)
            link.parent.mkdir(parents=True, exist_ok=True)
            if is_own:
                _duplicate(file, link)
            else:
                link.symlink_to(Path(self._root, whole, inner))

    def _relocated(self, value: Any) -> Any:
        """Rewrite the container paths in settings to where the script finds them."""
        if isinstance(value, dict):
            return {key: self._relocated(item) for key, item in value.items()}
        if isinstance(value, str) and self._moved:
            paths = "|".join(map(re.escape, self._moved))
            return re.sub(rf"(?<![\w./-])({paths})(?![\w.-])", lambda m: self._moved[m[1]], value)
        return value


def _duplicate(file: Path, place: Path) -> None:
    try:
        os.link(file, place)
    except OSError:  # a file system without hard links
        shutil.copyfile(file, place)


def _files_in(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    walk = os.walk(source, followlinks=True)
    return sorted((Path(folder, name) for folder, _, names in walk for name in names), key=str)
