"""Time `net(X)` beside eager PyTorch, ONNX Runtime, scikit-learn and a plain NumPy loop.

    python -m benchmarks.forward [--threads N] [--random N]

All get the same float32 ReLU network, the same input and the same number of threads, and their
outputs are compared before anything is timed. Needs the `benchmark` and `torch` extras.
"""

import argparse
import os
import time
import tracemalloc
from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_info, threadpool_limits

import fwdlib as fw
from benchmarks.timing import seconds, written
from fwdlib.arrays import Array

Call = Callable[[], Any]
Shape = tuple[list[int], int]

NETWORKS = {
    (4, 3, 2, 1): [1, 32, 1_000, 250_000],
    (64, 32, 16, 10): [1, 32, 1_000, 250_000],
    (784, 256, 128, 10): [1, 32, 1_000, 50_000],
    (1024, 1024, 1024, 10): [1, 32, 1_000, 10_000],
}
# A shared machine has slow spells, so the libraries take turns, and a ratio is taken in each round.
ROUNDS = 21


def with_fwdlib(net: fw.Network, X: Array) -> Call:
    return lambda: net(X)


def with_torch(net: fw.Network, X: Array) -> Call:
    # The caller holds inference mode open, and the tensor is made beforehand.
    model, tensor = fw.pytorch.to_torch(net).eval(), torch.from_numpy(X)
    return lambda: model(tensor)


def with_onnx(net: fw.Network, X: Array) -> Call:
    nodes, parameters, name = [], [], "X"
    for l, layer in enumerate(net.layers):
        parameters += map(numpy_helper.from_array, (layer.W, layer.b), (f"W{l}", f"b{l}"))
        nodes.append(helper.make_node("Gemm", [name, f"W{l}", f"b{l}"], [f"Z{l}"], transB=1))
        name = f"Z{l}"
        if layer.activation == "relu":
            nodes.append(helper.make_node("Relu", [name], [name := f"A{l}"]))
    first, last = ([helper.make_tensor_value_info(n, TensorProto.FLOAT, None)] for n in ("X", name))
    graph = helper.make_graph(nodes, "network", first, last, parameters)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"X": X})[0]


def with_sklearn(net: fw.Network, X: Array) -> Call:
    model = MLPRegressor(hidden_layer_sizes=net.widths[1:-1])
    model.coefs_ = [layer.W.T.copy() for layer in net.layers]
    model.intercepts_ = [layer.b for layer in net.layers]
    model.n_layers_, model.out_activation_ = len(net.widths), "identity"
    return lambda: model.predict(X)


def with_numpy(net: fw.Network, X: Array) -> Call:
    *hidden, (W_last, b_last) = [(layer.W, layer.b) for layer in net.layers]

    def forward() -> Any:
        A = X
        for W, b in hidden:
            A = np.maximum(A @ W.T + b, 0)
        return A @ W_last.T + b_last

    return forward


def products_alone(net: fw.Network, X: Array) -> Call:
    weights = [layer.W.T for layer in net.layers]

    def multiply() -> Any:
        A = X
        for W in weights:
            A = A @ W
        return A

    return multiply


CONTENDERS = {
    "fwdlib": with_fwdlib,
    "PyTorch": with_torch,
    "ONNX Runtime": with_onnx,
    "scikit-learn": with_sklearn,
    "NumPy loop": with_numpy,
    "products alone": products_alone,
}


def problem(widths: list[int], m: int) -> tuple[fw.Network, Array]:
    X = np.random.default_rng(1).standard_normal((m, widths[0]), dtype=np.float32)
    return fw.Network.random(widths, rng=0, dtype=np.float32), X


def random_shapes(count: int) -> list[Shape]:
    """Shapes that nobody chose, up to 20 GFLOP a pass."""
    rng, shapes = np.random.default_rng(), list[Shape]()
    while len(shapes) < count:
        widths = [int(2**power) for power in rng.uniform(0, 10, rng.integers(3, 7))]
        m = int(250_000 ** rng.random())
        if fw.cost(widths, m).flops < 2e10:
            shapes.append((widths, m))
    return shapes


def measure(shapes: list[Shape]) -> dict[str, Array]:
    """For each library, its seconds in each round (row) on each shape (column)."""
    problems = [problem(*shape) for shape in shapes]
    times = {name: np.empty((ROUNDS, len(shapes))) for name in CONTENDERS}
    for turn in range(ROUNDS):
        for name, prepare in CONTENDERS.items():
            time.sleep(0.3)  # The last library's threads keep spinning for a while.
            times[name][turn] = [seconds(prepare(net, X), 0.03) for net, X in problems]
    return times


def require_agreement(net: fw.Network, X: Array) -> None:
    expected = net(X)
    for prepare in with_torch, with_onnx, with_sklearn, with_numpy:
        got = np.asarray(prepare(net, X)()).reshape(expected.shape)
        np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-3)


def working_megabytes(widths: list[int], m: int) -> float:
    net, X = problem(widths, m)
    tracemalloc.start()
    output = net(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak - output.nbytes) / 1e6


def report(shapes: list[Shape], times: dict[str, Array]) -> None:
    ours = times.pop("fwdlib")
    ratios = {name: np.median(theirs / ours, axis=0) for name, theirs in times.items()}
    of_best = [theirs.min(axis=0) / ours.min(axis=0) for theirs in times.values()]
    print("| Widths | Batch | fwdlib |", " | ".join(ratios), "|")
    print("|---|" + "--:|" * (2 + len(ratios)))
    for index, (widths, m) in enumerate(shapes):
        cells = [f"{ratio[index]:.2f}" for ratio in ratios.values()]
        row = ["-".join(map(str, widths)), f"{m:,}", written(np.median(ours[:, index])), *cells]
        print("|", " | ".join(row), "|")
    for label, summary, columns in (
        ("Geometric mean", geometric_mean, ratios.values()),
        ("Least", min, ratios.values()),
        ("Geometric mean, best times", geometric_mean, of_best),
        ("Least, best times", min, of_best),
    ):
        print(f"| {label} | | |", " | ".join(f"{summary(r):.2f}" for r in columns), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--random", type=int, metavar="N", help="time N random shapes instead")
    options = parser.parse_args()
    shapes = [(list(widths), m) for widths, batches in NETWORKS.items() for m in batches]
    if options.random:
        shapes = random_shapes(options.random)
    torch.set_num_threads(options.threads)
    with threadpool_limits(options.threads), torch.inference_mode():
        for shape in shapes:
            require_agreement(*problem(*shape))
        # OPENBLAS_CORETYPE can force an older kernel, which halves the speed of NumPy's products.
        kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
        print(f"{options.threads} threads. NumPy's BLAS kernel: {', '.join(kernels) or 'unknown'}.")
        print("A ratio is that library's time over fwdlib's.\n")
        report(shapes, measure(shapes))
    for m in 10_000, 250_000:
        memory = working_megabytes([256, 512, 256, 10], m)
        print(f"Working memory of 256-512-256-10 for a batch of {m:,}: {memory:.1f} MB")


if __name__ == "__main__":
    main()
