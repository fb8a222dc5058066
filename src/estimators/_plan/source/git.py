"""Fetch a job's code from a git repository."""

import base64
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from estimators._util.secrets import mask_text
from estimators.exceptions import OptionError, catchable_as


@contextmanager
def cloned(config: Mapping[str, Any]) -> Iterator[str]:
    """Yield a temporary checkout of `git_config`'s branch or commit."""
    with tempfile.TemporaryDirectory(prefix="estimators-", ignore_cleanup_errors=True) as folder:
        _git(config, "clone", "--quiet", "--", config["repo"], folder)
        for key in ("branch", "commit"):
            if key in config:
                _git(config, "-C", folder, "checkout", "--quiet", config[key], "--")
        yield folder


def _credentials(config: Mapping[str, Any]) -> str | None:
    if config.get("token"):
        return f"{config.get('username', 'x-access-token')}:{config['token']}"
    if config.get("username") and config.get("password") and not config.get("2FA_enabled"):
        return f"{config['username']}:{config['password']}"
    return None


def _git(config: Mapping[str, Any], *arguments: str) -> None:
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    if credentials := _credentials(config):
        # In a URL they would show in the process list and stay in the checkout's .git/config.
        header = "Authorization: Basic " + base64.b64encode(credentials.encode()).decode()
        index = int(environment.get("GIT_CONFIG_COUNT", "0"))
        environment["GIT_CONFIG_COUNT"] = str(index + 1)
        environment[f"GIT_CONFIG_KEY_{index}"] = f"http.{config['repo']}.extraHeader"
        environment[f"GIT_CONFIG_VALUE_{index}"] = header
    try:
        result = subprocess.run(
            ["git", *arguments], env=environment, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise OptionError("git_config", "git is not installed.", "Install it.") from None
    if result.returncode:
        secrets = [config[key] for key in ("token", "password") if config.get(key)]
        error = catchable_as(OptionError, subprocess.CalledProcessError)(
            "git_config",
            mask_text(f"git failed: {' '.join(result.stderr.split())}", secrets),
            "Check the repository, the branch or commit, and the credentials.",
        )
        vars(error).update(returncode=result.returncode, cmd="git", output=None, stderr=None)
        raise error
