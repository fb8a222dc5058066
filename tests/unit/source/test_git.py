import base64
import subprocess
import tempfile
import traceback

import pytest

from estimators.exceptions import CheckError, OptionError
from tests.support.launching import codes, pytorch, uploaded, write

TOKEN = "open-sesame"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A repository whose script says "first", then "second", and on the branch `next` "third"."""
    folder = tmp_path / "repo"
    folder.mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    git("init", "-b", "main")
    for text in ("first", "second", "third"):
        if text == "third":
            git("checkout", "-b", "next")
        write(folder, {"code/train.py": text, "lib/a.py": ""})
        git("add", ".")
        git("commit", "-m", text)
        git("tag", f"v-{text}")
    git("checkout", "main")
    return folder.as_uri()


@pytest.mark.parametrize(
    ("more", "text"),
    [({}, b"second"), ({"branch": "next"}, b"third"), ({"commit": "v-first"}, b"first")],
)
def test_the_code_comes_from_the_branch_or_commit(aws, repo, more, text):
    config = {"repo": repo, **more}
    estimator = pytorch(aws, git_config=config, source_dir="code", dependencies=["lib"])
    estimator.fit(wait=False)
    assert uploaded(estimator) == {"lib/a.py": b"", "train.py": text}


def test_each_fit_clones_afresh_and_leaves_no_checkout(aws, repo, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    estimator = pytorch(aws, git_config={"repo": repo}, entry_point="code/train.py")
    estimator.fit(wait=False)
    estimator.git_config["branch"] = "next"
    estimator.fit(wait=False)
    assert uploaded(estimator) == {"train.py": b"third"}
    assert list(scratch.glob("estimators-*")) == []


def test_a_plan_does_not_clone_or_print_credentials(tmp_path):
    plan = pytorch(git_config={"repo": (tmp_path / "none").as_uri(), "token": TOKEN}).plan()
    assert [finding.severity for finding in plan.findings] == ["note"]
    assert TOKEN not in repr(plan) + str(plan.request)


def test_a_script_that_the_repository_lacks_is_named_as_it_was_given(aws, repo):
    with pytest.raises(CheckError, match=r"entry_point: code/trian\.py does not exist"):
        pytorch(aws, git_config={"repo": repo}, entry_point="code/trian.py").fit()
    assert aws.requests == []


def test_a_failed_checkout_gives_gits_reason_without_credentials(aws, repo):
    config = {"repo": repo, "branch": f"no-{TOKEN}", "token": TOKEN}
    with pytest.raises(subprocess.CalledProcessError) as caught:
        pytorch(aws, git_config=config).fit()
    assert "no-***" in str(caught.value)
    assert TOKEN not in "".join(traceback.format_exception(caught.value)) + repr(caught.value)
    assert aws.calls == []


def test_credentials_reach_git_outside_its_arguments(aws, repo, monkeypatch):
    runs, run = [], subprocess.run

    def recorded(command, **options):
        runs.append((command, options.get("env")))
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", recorded)
    config = {"repo": repo, "username": "me", "password": TOKEN}
    pytorch(aws, git_config=config, source_dir="code").fit(wait=False)
    command, environment = next(run for run in runs if "clone" in run[0])
    assert TOKEN not in str(command)
    assert base64.b64encode(f"me:{TOKEN}".encode()).decode() in str(environment)


def test_a_machine_without_git_is_told_so(aws, repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(OptionError, match="git is not installed"):
        pytorch(aws, git_config={"repo": repo}).fit()


@pytest.mark.parametrize(
    "more", [{"repo": "model"}, {"brnach": "a"}, {"branch": "--force"}, {"branch": True}], ids=str
)
def test_an_unusable_config_is_an_error(more):
    assert codes(pytorch(git_config={"repo": "file:///model", **more})) == ["SRC007", "SRC008"]
