"""Seeded networks and batches, and a comparison that does not broadcast."""

from itertools import pairwise

import numpy as np
import pytest

import fwdlib as fw

ACTIVATIONS = ["identity", "relu", "sigmoid", "softmax", "tanh"]

for_many_seeds = pytest.mark.parametrize("seed", range(25))


def network_and_batch(seed, hidden=ACTIVATIONS):
    """Depths 1 to 6, with sizes so small that they are often 1, or equal to each other."""
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 6, 2 + seed % 6)
    layers = [
        fw.Dense(rng.normal(size=(units, inputs)), rng.normal(size=units), rng.choice(hidden))
        for inputs, units in pairwise(widths)
    ]
    layers[-1].activation = ACTIVATIONS[seed % 5]
    return fw.Network(layers), rng.normal(0, 2, (rng.integers(1, 6), widths[0]))


def assert_close(got, expected, tolerance=1e-10):
    assert np.shape(got) == np.shape(expected)
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, equal_nan=False)
