"""Time the rest of fwdlib, on a small and a large network: `python -m benchmarks.library`."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import fwdlib as fw
from benchmarks.timing import seconds, written
from fwdlib import plot, pytorch

SIZES = [
    ([5, 7, 3], 1),
    ([5, 7, 3], 100_000),
    ([900, 1500, 700, 20], 1),
    ([900, 1500, 700, 20], 5000),
]


def drawn(picture: Any) -> None:
    picture.figure.savefig(BytesIO(), format="png")
    plt.close(picture.figure)


def paths(widths: list[int], m: int) -> dict[str, Callable[[], object]]:
    net = fw.Network.random(widths, output="softmax", rng=0, dtype=np.float32)
    X = np.random.default_rng(1).random((m, widths[0]), dtype=np.float32)
    columns, pixels = X.T.copy(), (255 * X).astype(np.uint8)
    trace, model = net.trace(X), pytorch.to_torch(net)
    return {
        "net(X)": lambda: net(X),
        "net(X), in columns": lambda: net(columns, layout="columns"),
        "net(X), of uint8": lambda: net(pixels),
        "logits": lambda: net.logits(X),
        "predict": lambda: net.predict(X),
        "trace": lambda: net.trace(X),
        "showing a trace": trace._repr_html_,
        "plot.network": lambda: drawn(plot.network(net)),
        "plot.trace": lambda: drawn(plot.trace(trace)),
        "plot.weights": lambda: drawn(plot.weights(net.layers[0])),
        "to_torch": lambda: pytorch.to_torch(net),
        "from_torch": lambda: pytorch.from_torch(model),
    }


def main() -> None:
    plt.switch_backend("agg")
    columns = [{name: seconds(call) for name, call in paths(*size).items()} for size in SIZES]
    print("| |", " | ".join(f"{'-'.join(map(str, w))}, m = {m:,}" for w, m in SIZES), "|")
    print("|---|" + "--:|" * len(SIZES))
    for name in columns[0]:
        print(f"| {name} |", " | ".join(written(column[name]) for column in columns), "|")


if __name__ == "__main__":
    main()
