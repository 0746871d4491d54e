"""The numbers that the book works by hand."""

import numpy as np

import fwdlib as fw
from tests.fwdlib.cases import assert_close


def test_two_two_one_on_one_example():
    net = fw.examples.two_two_one()
    t = net.trace([1, 2])
    assert t.z[0] is None
    assert_close(t.a[0], [1, 2])
    assert_close(t.z[1], [0.2, 0.6])
    assert_close(t.a[1], [0.2, 0.6])
    assert_close(t.z[2], [-0.02])
    assert_close(net.logits([1, 2]), [-0.02])
    assert_close(net([1, 2]), [0.4950], 5e-5)
    assert (net.widths, net.n_parameters, net.cost().multiply_adds) == ([2, 2, 1], 9, 6)


def test_two_two_one_on_a_batch_of_columns():
    net, X = fw.examples.two_two_one(), [[1, 0], [2, 1]]
    t = net.trace(X, layout="columns")
    assert_close(t.z[1], [[0.2, -0.1], [0.6, 0.1]])
    assert_close(t.a[1], [[0.2, 0], [0.6, 0.1]])
    assert_close(t.z[2], [[-0.02, 0.14]])
    assert_close(net(X, layout="columns"), [[0.4950, 0.5349]], 5e-5)
    assert net.predict(X, layout="columns").tolist() == [0, 1]


def test_two_two_one_collapses_without_its_relu():
    net = fw.examples.two_two_one()
    net.layers[0].activation = "identity"
    [layer] = fw.collapse(net).layers
    assert_close(layer.W, [[0.29, -0.38]])
    assert_close(layer.b, [0.45])
    assert fw.examples.two_two_one().layers[0].activation == "relu"


def test_four_three_two_one():
    net = fw.examples.four_three_two_one()
    assert [layer.activation for layer in net.layers] == ["relu", "relu", "identity"]
    assert (net.n_parameters, net.cost().multiply_adds) == (26, 20)
    logits = net(np.random.default_rng(0).normal(size=(32, 4)))
    assert logits.shape == (32, 1) and logits.min() < 0 < logits.max()


def test_xor():
    assert fw.examples.xor()([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [[0], [1], [1], [0]]


def test_cost_of_a_batch():
    cost = fw.cost([4, 3, 2, 1], batch=32)
    assert (cost.multiply_adds, cost.flops, cost.parameter_bytes) == (640, 1280, 104)
    assert (cost.training_bytes, cost.inference_bytes) == (4 * 32 * 10, 4 * 32 * 7)
    assert cost.bytes_moved == 4 * (26 + 32 * (7 + 5 + 3))
    assert cost.intensity == 1280 / 2024
    assert fw.examples.four_three_two_one().cost(batch=32).parameter_bytes == 8 * 26


def test_activations_outgrow_the_parameters_at_194_examples():
    below, above = (fw.cost([784, 256, 10], batch=m) for m in (193, 194))
    assert below.training_bytes < below.parameter_bytes < above.training_bytes


def test_counts_do_not_overflow():
    widths = np.array([2**30, 2**30], np.int32)
    assert fw.cost(widths, batch=np.int32(2**30)).multiply_adds == 2**90


def test_digits_network_reads_the_held_out_digits():
    digits = fw.examples.digits()
    assert (digits.train_images.shape, digits.test_images.shape) == ((1347, 64), (450, 64))
    assert (digits.test_images.dtype, digits.test_images.max()) == (np.uint8, 16)
    labels = fw.examples.digits_network().predict(digits.test_images / 16)
    assert (labels == digits.test_labels).mean() > 0.95
