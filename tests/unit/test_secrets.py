"""What counts as a secret, and that it is masked wherever it is printed."""

import json

import pytest

from estimators._util.secrets import is_secret, mask_text, masked, secrets_of
from estimators.exceptions import CheckError
from tests.support.jobfiles import read
from tests.support.launching import pytorch

MADE = "t4Xw9bQe2Lm7"


@pytest.mark.parametrize(
    "name",
    [
        "WANDB_KEY", "AZURE_OPENAI_KEY", "DB_PASS", "PGPASSWORD", "MYSQL_PWD", "GITHUB_PAT",
        "KEY_PASSPHRASE", "apiKey", "client-secret", "hub.token", "API_KEY_2", "Authorization",
    ],
)  # fmt: skip
def test_a_sure_name_hides_any_value(name):
    assert is_secret(name, "plainwords")
    assert not is_secret(name, "false")


@pytest.mark.parametrize(
    "name",
    [
        "ACME_KEY", "HF_TOKEN_WRITE", "SECRET_KEY_BASE", "FTP_PASS", "auth",
    ],
)  # fmt: skip
def test_a_doubtful_name_hides_only_a_generated_value(name):
    assert is_secret(name, MADE)
    assert not is_secret(name, "validation_2024")


@pytest.mark.parametrize(
    "name",
    [
        "label_key", "max_tokens", "tokenizer", "eos_token", "secret_name", "kms_key", "s3_key",
        "token_file", "PWD", "monkey", "passage", "keypoints", "author",
    ],
)  # fmt: skip
def test_an_ordinary_name_hides_nothing(name):
    assert not is_secret(name, MADE)


@pytest.mark.parametrize(
    "template",
    [
        "redis://:@@db:6379", "https://@@pkgs.example.com/simple", "Server=db;Password=@;Port=1",
        "https://b.example.com/k?X-Amz-Signature=@&x=1", "https://example.com/c?sv=1&sig=@",
        "train.py --api-key @ --epochs 3", "--password=@", "export DB_PASSWORD='@'",
        "{'wandb': {'api_key': '@'}}", '["--hf_token","@"]', '"{\\"secret\\": \\"@\\"}"',
        "Authorization: Basic @", "password: @", "Namespace(wandb_key='@', lr=0.1)",
    ],
)  # fmt: skip
def test_text_that_shows_a_secret_loses_it_and_keeps_the_rest(template):
    text = template.replace("@", MADE, 1)
    assert mask_text(text).replace("://***", "://:***" if "://:" in text else "://***") == (
        template.replace("@", "***", 1)
    )
    assert MADE in secrets_of({"Environment": {"VALUE": text}})


@pytest.mark.parametrize(
    "text",
    [
        "login(token=args.token, password=password)", 'api_key = os.environ["API_KEY"]',
        "usage: train.py [--password PASSWORD]", "error: --password is required",
        "hub_token=<HUB_TOKEN>,", "{'token': 'hello', 'pad_token': '[PAD]'}", "pass=2 loss=0.25",
        "ExpiredToken: The provided token has expired", "ssh://git@example.com/a.git",
        "Pass `add_to_git_credential=True` to save it", "tokens_per_second=12345.678",
    ],
)  # fmt: skip
def test_code_prose_and_metrics_stay(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    "part",
    [
        {"HyperParameters": {"wandb": json.dumps({"a": [{"api_key": "open sesame"}]})}},
        {"AlgorithmSpecification": {"ContainerArguments": ["--password", "open sesame"]}},
        {"DebugRuleConfigurations": [{"RuleParameters": {"slack_token": "open sesame"}}]},
        {"Tags": [{"Key": "db-password", "Value": "open sesame"}]},
        {"Containers": [{"Environment": {"Name": "a", "DB_PASS": "open sesame"}}]},
        {"ParameterRanges": {"Categorical": [{"Name": "api_key", "Values": ["open sesame"]}]}},
    ],
)
def test_a_secret_is_found_in_any_part_of_a_request(part):
    shown = masked(part | {"FailureReason": "open sesame was refused"})
    assert shown["FailureReason"] == "*** was refused"
    assert "sesame" not in str(shown)


@pytest.mark.parametrize("spell", [str, repr, ascii, json.dumps, lambda s: repr(json.dumps(s))])
def test_a_secret_is_masked_however_it_is_escaped(spell):
    secret = "sesame\\é"
    assert "sesame" not in mask_text(spell(secret), secrets_of({"Environment": {"TOKEN": secret}}))


def test_a_finding_that_quotes_a_secret_is_masked_in_the_plan_and_in_the_error(project):
    estimator = pytorch(environment={"DB_PASS": "sesame"}, output_path="sesame")
    plan = estimator.plan()
    with pytest.raises(CheckError) as raised:
        estimator.fit()
    for shown in (str(plan.findings), str(raised.value), plan._repr_html_()):
        assert "***" in shown
        assert "sesame" not in shown


@pytest.mark.parametrize("value", ["*sesame", "!sesame", "!sesame!x"])
def test_a_password_that_yaml_takes_for_syntax_is_not_quoted(project, value):
    (finding,) = read(f"environment:\n  DB_PASSWORD: {value}\n")[1]
    assert (finding["line"], "sesame" in str(finding)) == (2, False)


def test_a_finding_spells_out_control_characters(project):
    findings = pytorch(base_job_name="\x1b[2J" + "a" * 60).plan().findings
    assert any("\\x1b[2J" in str(finding) for finding in findings)
    assert all(str(finding).isprintable() for finding in findings)
