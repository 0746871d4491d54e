from fwdcourse.banks import function, right, wrong


def zigzag(v="2 * k * (-1.0) ** j", first="k", repeats="n - 1", bends="j / k", kind="np.array"):
    return function("zigzag_network(k, n)")(
        "j = np.arange(k)",
        f"v, b = {kind}({v}), {kind}(-({bends}))",
        f"v[0] = {first}",
        f"[(np.ones((k, 1)), b), *[(np.tile(v, (k, 1)), b)] * ({repeats}), ([v], [0])]",
    )


def predicted(result, d="widths[:-1]"):
    return function("predicted_size(widths, deviations)")(
        f"d, s = np.array({d}, float), np.array(deviations)", result
    )


def steady(result, d="widths[:-1]"):
    return function("steady_deviations(widths, slope)")(f"d = np.array({d})", result)


def first_bad(
    test="not low <= size <= high", size="np.sqrt(np.mean(A**2))", start=1, found="l", order="list"
):
    return f"""
    def first_bad_layer(activations, low, high):
        for l, A in {order}(list(enumerate(activations))[{start}:]):
            size = {size}
            if {test}:
                return {found}
    """


def normalise(divisor="np.sqrt(v + eps)", axis="1", ddof=0, result="gain * N + shift"):
    return function("normalise_rows(A, gain, shift, eps)")(
        f"v = A.var({axis}, ddof={ddof}, keepdims=True)",
        f"N = (A - A.mean({axis}, keepdims=True)) / ({divisor})",
        result,
    )


def gelu(result="Z * gate", Z="A @ W.T + b", cubic="0.044715"):
    return function("gelu_layer(A, W, b)")(
        f"Z = {Z}",
        f"gate = (1 + np.tanh((2 / np.pi) ** 0.5 * (Z + {cubic} * Z**3))) / 2",
        result,
    )


def block(axis=1, result="X + F", eps="1e-5", hidden="np.maximum(N @ W1.T + b1, 0)"):
    return function("repaired_block(X, W1, b1, W2, b2)")(
        f"N = X - X.mean({axis}, keepdims=True)",
        f"N = N / np.sqrt(X.var({axis}, keepdims=True) + {eps})",
        f"F = {hidden} @ W2.T + b2",
        result,
    )


def pack(
    Q="np.round(T)",
    gaps="2**bits - 1",
    spread="np.ptp(W, axis=1)",
    guard="np.where(s > 0, s, 1)",
    starts="W.min(axis=1)",
):
    return function("pack_rows(W, bits)")(
        f"starts, s = {starts}, {spread} / ({gaps})",
        f"s = {guard}",
        "T = (W - starts[:, None]) / s[:, None]",
        f"{Q}, s, starts",
    )


def nudged(
    slope="(loss(up) - loss(down)) / (2 * h)", copy="W.astype(float)", G="np.zeros(W.shape)"
):
    return f"""
    def nudged_gradient(W, h, loss):
        G = {G}
        for index in np.ndindex(W.shape):
            up, down = {copy}, {copy}
            up[index] = up[index] + h
            down[index] = down[index] - h
            G[index] = {slope}
        return G
    """


ANSWERS = {
    "zigzag_network": [
        right("tiled", zigzag()),
        right("float32", zigzag(kind="np.float32")),
        right(
            "steep units",
            """
            def zigzag_network(k, n):
                v = [1] + [2 * (-1) ** j for j in range(1, k)]
                layers, reads = [], [1]
                for _ in range(n):
                    layers.append(([[k * w for w in reads]] * k, [-j for j in range(k)]))
                    reads = v
                return layers + [([v], [0])]
            """,
        ),
        wrong(
            "one wide layer",
            zigzag(repeats="0").replace("j = np", "k = k**n\n    j = np"),
            "unit-for-every-piece",
            ["single"],
        ),
        wrong("levels off", zigzag(v="k * (-1.0) ** j"), "zigzag-never-falls"),
        wrong("slopes of 1", zigzag(v="2 * (-1.0) ** j", first="1"), "zigzag-too-low"),
        wrong("one fold", zigzag(repeats="0"), "folds-once", ["single"]),
        wrong("two folds at most", zigzag(repeats="min(n - 1, 1)"), keeps=["single"]),
        wrong("a fold too many", zigzag(repeats="n").replace("[0])]", "[0.5])]")),
        wrong("always bends at halves", zigzag(bends="j / 2")),
        wrong(
            "a layer for each sum", zigzag(repeats="0") + " * n", "layer-for-each-sum", ["single"]
        ),
    ],
    "predicted_size": [
        right("logarithms", predicted("np.exp(np.log(d * s**2 / 2).sum() / 2)")),
        right("one root", predicted("float(np.prod(d * s * s / 2)) ** 0.5")),
        wrong("units", predicted("np.prod(s * (d / 2) ** 0.5)", "widths[1:]"), "scale-by-units"),
        wrong("no ReLU", predicted("np.prod(s * d**0.5)"), "scale-without-relu"),
        wrong("mean square", predicted("np.prod(s * s * d / 2)"), "square-for-size"),
        wrong("halves the size", predicted("np.prod(s * d**0.5 / 2)"), "relu-halves-the-size"),
        wrong("adds the gains", predicted("np.sum(s * (d / 2) ** 0.5)")),
        wrong(
            "multiplies the widths as integers",
            predicted("np.prod(s / 2**0.5) * np.prod(d.astype(np.int64)) ** 0.5"),
            "widths-overflow",
            keeps=["shallow"],
        ),
    ],
    "steady_deviations": [
        right("hypot", steady("2**0.5 / np.hypot(1, slope) / d**0.5")),
        right("float32", steady("tuple(np.float32((d * (1 + slope**2) / 2) ** -0.5))")),
        wrong("units", steady("(2 / d / (1 + slope**2)) ** 0.5", "widths[1:]"), "scale-by-units"),
        wrong("no ReLU", steady("d**-0.5"), "scale-without-relu"),
        wrong("variances", steady("2 / d / (1 + slope**2)"), "square-for-size"),
        wrong("plain ReLU", steady("(2 / d) ** 0.5"), "leak-ignored", ["relu"]),
        wrong("slope", steady("(2 / d / (1 + slope)) ** 0.5"), "leak-not-squared", ["relu"]),
        wrong("one too many", steady("(2 / d / (1 + slope**2)) ** 0.5", "widths")),
        wrong("negative", steady("-((2 / d / (1 + slope**2)) ** 0.5)")),
    ],
    "first_bad_layer": [
        right("isfinite", first_bad("not np.isfinite(A).all() or size < low or size > high")),
        right("squares", first_bad("not low**2 <= size <= high**2", "(A * A).sum() / A.size")),
        right("a NumPy integer", first_bad(found="np.int32(l)")),
        wrong("from zero", first_bad(found="l - 1"), "bad-layer-from-zero"),
        wrong("only large", first_bad("not size <= high"), "fading-missed", ["broken"]),
        wrong("NaN passes", first_bad("size < low or size > high"), "nan-in-range", ["drifting"]),
        wrong("judges the input", first_bad(start=0), "input-judged", ["broken"]),
        wrong("limits excluded", first_bad("not low < size < high"), "limits-excluded", ["broken"]),
        wrong("high excluded", first_bad("not low <= size < high"), "limits-excluded", ["broken"]),
        wrong("the last bad layer", first_bad(order="reversed")),
        wrong("the mean size", first_bad(size="np.abs(A).mean()"), "size-is-not-rms"),
    ],
    "normalise_rows": [
        right("last axis", normalise(axis="-1")),
        right("hypot", normalise("np.hypot(v**0.5, eps**0.5)")),
        right("float32", normalise(result="np.float32(gain * N + shift)")),
        wrong("columns", normalise(axis="0"), "norm-down-batch"),
        wrong("everything", normalise(axis="None"), "norm-whole-batch"),
        wrong("ddof", normalise(ddof=1), "variance-of-a-sample"),
        wrong("no eps", normalise("np.sqrt(v)"), "norm-without-epsilon", ["values"]),
        wrong("eps outside", normalise("np.sqrt(v) + eps"), "epsilon-outside-root", ["values"]),
        wrong("its own eps", normalise("np.sqrt(v + 1e-5)"), keeps=["values"]),
        wrong("variance", normalise("v + eps"), "divides-by-variance"),
        wrong("no gain", normalise(result="N + shift")),
    ],
    "gelu_layer": [
        right("by columns", gelu(Z="(W @ A.T).T + b")),
        right("float32", gelu(Z="np.float32(A @ W.T + b)")),
        wrong("the gate", gelu("gate"), "gelu-gate-alone"),
        wrong("ReLU", gelu("np.maximum(Z, 0)"), "relu-for-gelu"),
        wrong("no bias", gelu(Z="A @ W.T"), "no-bias"),
        wrong("late bias", gelu("Z * gate + b", "A @ W.T"), "bias-after-activation"),
        wrong("a digit dropped", gelu(cubic="0.04715"), "gelu-other-curve"),
    ],
    "repaired_block": [
        right("last axis", block(-1)),
        right("clip", block(hidden="(N @ W1.T + b1).clip(0)", result="(F + X).tolist()")),
        wrong("unchanged", block(0, "np.maximum(N + F, 0)"), "norm-down-batch"),
        wrong("axis left", block(0), "norm-down-batch"),
        wrong("only the axis mended", block(1, "np.maximum(N + F, 0)"), "skip-normalised"),
        wrong("shortcut left", block(result="N + F"), "skip-normalised"),
        wrong("ReLU left", block(result="np.maximum(X + F, 0)"), "sum-clamped"),
        wrong("no shortcut", block(result="F")),
        wrong("no epsilon", block(eps="0")),
        wrong("both ReLUs removed", block(hidden="(N @ W1.T + b1)")),
        wrong("variance left", block().replace("var(1", "var(0"), "norm-down-batch"),
    ],
    "pack_rows": [
        right("bytes", pack("np.floor(T + 0.5).astype(np.uint8)")),
        right("a least step", pack(guard="np.maximum(s, 1e-12)")),
        right("an epsilon", pack(guard="s + 1e-8")),
        right(
            "the middles of equal bins",
            pack(
                "np.round(T).clip(0, 2**bits - 1)",
                "2**bits",
                starts="W.min(axis=1) + np.ptp(W, axis=1) / 2 ** (bits + 1)",
            ),
        ),
        wrong("marks for gaps", pack(gaps="2**bits"), "one-code-too-many"),
        wrong("fractions", pack("T.clip(0, 2**bits - 1)"), "codes-not-whole"),
        wrong("astype", pack("T.astype(int)"), "codes-rounded-down"),
        wrong("one step", pack(spread="np.full(len(W), np.ptp(W))"), "one-step-for-all-rows"),
        wrong("unguarded", pack(guard="s"), "zero-step", ["varied"]),
        wrong("signed codes", pack(starts="W.mean(axis=1)", Q="np.round(T).clip(None, 0)")),
    ],
    "nudged_gradient": [
        right("two copies", nudged()),
        right(
            "a matrix of nudges",
            function("nudged_gradient(W, h, loss)")(
                "nudges = h * np.eye(W.size).reshape(-1, *W.shape)",
                "np.reshape([loss(W + E) - loss(W - E) for E in nudges], W.shape) / h / 2",
            ),
        ),
        wrong("one way", nudged("(loss(up) - loss(W)) / h"), "nudged-one-way"),
        wrong("over h", nudged("(loss(up) - loss(down)) / h"), "slope-over-h"),
        wrong("downhill", nudged("(loss(down) - loss(up)) / (2 * h)"), "slope-negated"),
        wrong("integer copies", nudged(copy="W.copy()"), "nudge-cut-off", ["floats"]),
        wrong(
            "integers throughout",
            nudged(copy="W.copy()", G="np.zeros_like(W)"),
            "nudge-cut-off",
            ["floats"],
        ),
        wrong("integer slopes", nudged(G="np.zeros_like(W)"), "integer-result", ["floats"]),
        wrong("times h", nudged("(loss(up) - loss(down)) / 2 * h")),
        wrong(
            "not put back",
            nudged().replace("        return G", "            W = down\n        return G"),
            "nudge-not-undone",
        ),
    ],
}
