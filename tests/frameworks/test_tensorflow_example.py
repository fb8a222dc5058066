import re
from importlib.util import find_spec

import pytest

from tests.support import examples

pytestmark = pytest.mark.skipif(
    not find_spec("tensorflow"), reason="run: scripts/test -e frameworks"
)


@examples.on_each_cluster
def test_it_learns(hosts, namespaces, tmp_path, monkeypatch):
    if not namespaces:
        monkeypatch.setenv("ESTIMATORS_NAMESPACES", "0")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "keras"))
    run = examples.launch("tensorflow", tmp_path, "--instance-count", hosts)

    run.assert_hosts_share_the_rows_and_agree(hosts)
    assert re.findall(r"epoch=(\d+)", run.output) == [str(epoch) for epoch in range(1, 11)]
    assert run.metrics["validation:loss"] < 0.2
    assert run.metrics["validation:accuracy"] > 0.95
    prediction = [
        "import keras",
        f"scores = keras.saving.load_model({str(run.model / 'model.keras')!r})(x)",
    ]
    assert examples.accuracy(tmp_path, prediction) > 0.95
