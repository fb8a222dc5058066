import pytest

from estimators._core.metrics import MetricReader, as_logged


def defining(**regexes):
    definitions = [{"Name": name, "Regex": regex} for name, regex in regexes.items()]
    return {"AlgorithmSpecification": {"MetricDefinitions": definitions}}


def test_control_characters_are_spelled_once():
    logged = as_logged("a\tb\r\x1b[Aé\nc")
    assert logged == as_logged(logged) == "a#011b#015#033[Aé\nc"


@pytest.mark.parametrize("line", ["epoch 1\tloss:0.5", "epoch 1#011loss:0.5"])
def test_a_regex_meets_a_tab_as_cloudwatch_spells_it(line):
    job = defining(spelled=r"#011loss:(\S+)", tab=r"\sloss:(\S+)")
    assert MetricReader(job).read(line) == {"spelled": 0.5}


def test_a_progress_bar_gives_its_last_value():
    job = defining(loss=r"loss=([\d.]+)", first=r"#015loss=([\d.]+)")
    assert MetricReader(job).read("\rloss=3\rloss=2\r") == {"loss": 2, "first": 3}


def test_the_clients_definitions_outrank_the_jobs():
    reader = MetricReader(defining(a=r"a=(\d)", b=r"b=(\d)"), [{"Name": "a", "Regex": r"c=(\d)"}])
    assert reader.read("a=1 b=2 c=3") == {"a": 3, "b": 2}
