import io

import pytest

from estimators.deserializers import TorchTensorDeserializer
from estimators.exceptions import OptionError
from estimators.serializers import NumpySerializer, TorchTensorSerializer

torch = pytest.importorskip("torch", reason="run: scripts/test -e frameworks")


def test_a_tensor_travels_as_npy():
    tensor = torch.tensor([[1.0, 2.5]], requires_grad=True)
    body = TorchTensorSerializer().serialize(tensor)
    assert body == NumpySerializer(dtype="float32").serialize([[1.0, 2.5]])
    assert torch.equal(TorchTensorDeserializer().deserialize(io.BytesIO(body)), tensor)


@pytest.mark.parametrize("data", [[1.0], torch.ones(1, dtype=torch.bfloat16)])
def test_what_cannot_travel_is_refused(data):
    with pytest.raises(OptionError, match=r"^data: "):
        TorchTensorSerializer().serialize(data)
