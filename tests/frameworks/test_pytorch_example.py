import re
from importlib.util import find_spec

import pytest

from tests.support import examples

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="run: scripts/test -e frameworks")


def epochs(output):
    return [int(epoch) for epoch in re.findall(r"epoch=(\d+)", output)]


@examples.on_each_cluster
def test_it_learns(hosts, namespaces, tmp_path, monkeypatch):
    if not namespaces:
        monkeypatch.setenv("ESTIMATORS_NAMESPACES", "0")
    flags = ["--instance-count", hosts, "--checkpoints", f"file://{tmp_path}/checkpoints"]
    run = examples.launch("pytorch", tmp_path, *flags)

    run.assert_hosts_share_the_rows_and_agree(hosts)
    assert epochs(run.output) == list(range(1, 11))
    assert run.metrics["validation:loss"] < 0.2
    assert run.metrics["validation:accuracy"] > 0.95
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["latest.pt"]
    prediction = [
        "import runpy, torch",
        f"script = runpy.run_path({str(examples.EXAMPLES / 'pytorch/src/train.py')!r})",
        "model = script['make_model']()",
        f"model.load_state_dict(torch.load({str(run.model / 'model.pt')!r}))",
        "scores = model(torch.from_numpy(x)).detach().numpy()",
    ]
    assert examples.accuracy(tmp_path, prediction) > 0.95


def test_two_hosts_resume_to_the_weights_of_an_unbroken_run(tmp_path, capsys):
    example = examples.launcher("pytorch")
    channels = example["channels"](f"file://{examples.write_data(tmp_path / 'data')}")

    def train(until, checkpoints=None):
        estimator = example["make_estimator"]("local", 2, checkpoints=checkpoints)
        estimator.set_hyperparameters(epochs=until)
        estimator.fit(channels)
        output = capsys.readouterr().out
        return epochs(output), set(re.findall(r"holds model (\w+)", output))

    _, unbroken = train(2)
    assert len(unbroken) == 1
    assert train(1, f"file://{tmp_path}/checkpoints")[0] == [1]
    assert train(2, f"file://{tmp_path}/checkpoints") == ([2], unbroken)
