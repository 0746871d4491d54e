"""Assignment 7's model answers, and fwdlib's conversions, on a real device."""

import numpy as np
import pytest

import fwdlib as fw

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.parametrize("kind", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])

WIDTHS = [6, 9, 5, 3]
X = np.random.default_rng(0).normal(size=(40, WIDTHS[0]))


def network(**options):
    return fw.Network.random(WIDTHS, rng=1, dtype=np.float32, **options)


def tensor(array, device):
    return torch.from_numpy(array.astype(np.float32)).to(device)


def assert_close(got, expected, device):
    assert got.device == device
    np.testing.assert_allclose(got.numpy(force=True), expected, rtol=1e-4, atol=1e-4)


def test_labels(model_answer, device):
    z = tensor(np.array([-1000, -1, 0, 0.25, 3, 1000]), device)
    assert_close(model_answer("predict_binary")(z), [0, 0, 1, 1, 1, 1], device)
    assert_close(model_answer("predict_binary")(z, 0.9), [0, 0, 0, 0, 1, 1], device)
    y = torch.tensor([0, 1, 1, 0, 1, 1], device=device)
    assert_close(model_answer("share_correct")(z[:, None], y), 4 / 6, device)


def test_losses(model_answer, device):
    z, y = np.array([-1000, -2, 0, 50, 1000.0]), np.array([1, 0, 1, 0, 1])
    losses = model_answer("weighted_loss")(tensor(z, device), tensor(y, device), 3.0)
    assert_close(losses, fw.binary_cross_entropy(z, y) * (1 + 2 * y), device)

    Z, classes = 20 * X, np.arange(len(X)) % WIDTHS[0]
    evaluate = model_answer("loss_and_probabilities")
    loss, probabilities = evaluate(tensor(Z, device), torch.tensor(classes, device=device))
    assert_close(loss, fw.cross_entropy(Z, classes).mean(), device)
    assert_close(probabilities, fw.softmax(Z), device)


def test_a_module_is_built_loaded_and_run(model_answer, device):
    net, model = network(), model_answer("make_mlp")(WIDTHS).to(device)
    arrays = [array.astype(float) for layer in net.layers for array in (layer.W.T, layer.b)]
    model_answer("load_kernels")(model, arrays)
    assert_close(model(tensor(X, device)), net(X), device)
    np.testing.assert_allclose(model_answer("logits_of")(model, X), net(X), atol=1e-4)
    assert model_answer("rows_agree")(model, tensor(X, device))
    assert not model_answer("rows_agree")(torch.nn.Softmax(dim=0), tensor(X, device))


def test_one_logit_decides_as_two_do(model_answer, device):
    net = fw.Network.random([WIDTHS[0], 2], output="softmax", rng=2, dtype=np.float32)
    layer = fw.pytorch.to_torch(net)[0].to(device)
    head = model_answer("binary_head")(layer, 0.7).to(device)
    expected = net(X)[:, 1] >= 0.7
    assert 0 < expected.sum() < len(X)
    assert (head(tensor(X, device))[:, 0] >= 0).tolist() == expected.tolist()


@pytest.mark.parametrize("output", ["identity", "sigmoid", "softmax"])
def test_fwdlib_goes_to_the_device_and_back(device, output):
    net = network(hidden="tanh", output=output)
    model = fw.pytorch.to_torch(net).to(device)
    assert_close(model(tensor(X, device)), net(X), device)
    np.testing.assert_array_equal(fw.pytorch.from_torch(model)(X), net(X))
    assert all(parameter.device == device for parameter in model.parameters())


def test_fwdlib_reads_half_precision_from_the_device(device):
    model = fw.pytorch.to_torch(network()).to(device, torch.float16)
    first = fw.pytorch.from_torch(model).layers[0]
    np.testing.assert_array_equal(first.W, network().layers[0].W.astype(np.float16))
