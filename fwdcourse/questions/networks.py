"""Turns the plain layers of cases and answers into fwdlib's, and looks at what they compute."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import show
from fwdlib.arrays import Array, as_floats

Pairs = list[tuple[Array, Array]]


def affine(W: Array, a: Array, b: Array) -> Array:
    """z for one example, or for a batch in rows."""
    return fw.Dense(W, b).affine(as_floats(a, "a"))


def network(pairs: Sequence[Any], hidden: str = "relu", output: str = "identity") -> fw.Network:
    """The network with these (W, b) pairs."""
    activations = [hidden] * (len(pairs) - 1) + [output]
    return fw.Network(fw.Dense(W, b, g) for (W, b), g in zip(pairs, activations, strict=True))


def steps(x: Array, layers: Sequence[Any]) -> list[tuple[Array, Array]]:
    """One example's (z, a) in each layer, for layers (W, b, g) with any function as g."""
    kept: Pairs = []
    for W, b, g in layers:
        z = affine(W, kept[-1][1] if kept else x, b)
        kept.append((z, g(z)))
    return kept


def kinks_of(net: fw.Network) -> Array:
    """Where the first layer's units switch on or off, in a network with one input."""
    w, b = net.layers[0].W[:, 0], net.layers[0].b
    return np.asarray(-b[w != 0] / w[w != 0])


def about_curve(net: fw.Network, xs: Array, ys: Array) -> str:
    """What keeps a network from joining these dots: its kinks, its height or a slope."""
    due, heights = np.diff(ys) / np.diff(xs), net(xs[:, None])[:, 0]
    kinks, slopes = kinks_of(net), np.diff(heights) / np.diff(xs)
    matches = np.isclose(kinks[:, None], xs, atol=1e-6)
    stray = (xs[0] < kinks) & (kinks < xs[-1]) & ~matches.any(1)
    missing = ~np.isclose(due[1:], due[:-1]) & ~matches[:, 1:-1].any(0)
    if len(net.layers) == 2 and (stray.any() or missing.any()):
        return (
            f"The corners are at {show(xs)}, but your units bend at {show(kinks)}. "
            "A unit bends where its z is 0, which depends on both its weight and its bias."
        )
    for i in np.flatnonzero(~np.isclose(slopes, due, 1e-4, 1e-6))[:1]:
        return (
            f"From x = {xs[i]:.4g} to {xs[i + 1]:.4g} your curve has a mean slope of "
            f"{show(slopes[i].round(9))}, but needs {due[i]:.4g}. Check how you work out that "
            "slope, and what the units that are active there add up to."
        )
    if np.isclose(heights[0], ys[0]):
        return "The corners are right, but the curve is not straight between them."
    return "The slopes between the corners are right, but the curve starts at the wrong height."
