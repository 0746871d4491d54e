from fwdcourse.banks import function, right, wrong

share = function("label_accuracy(predicted, labels)")
distances = function("ink_distances(images, templates)")
savings = function("pruning_savings(widths, removed, m)")
waking = function("waking_image(w, b)")


def tabled(step="X @ T[1:] + T[0]", passed_on="np.maximum(Z, 0)", result="Z"):
    return function("table_logits(X, tables)")(
        f"for T in tables: Z = {step}; X = {passed_on}", result
    )


def unpacking(layer="T[1:].T, T[0]", rest="numbers[T.size :]"):
    return f"""
    def unpack_weights(numbers, widths):
        pairs = []
        for i, o in zip(widths, widths[1:]):
            T = numbers[: i * o + o].reshape(-1, o)
            pairs.append([{layer}])
            numbers = {rest}
        return tuple(pairs)
    """


def reader(pixels="images / 16", passed_on="Z.clip(0)", result="Z.argmax(1)", first="pass"):
    return function("read_digits(images, pairs)")(
        first,
        f"A = ({pixels}).reshape(len(images), -1)",
        f"for W, b in pairs: Z = A @ W.T + b; A = {passed_on}",
        result,
    )


def finder(pick="np.flatnonzero(~(Z > 0).any(0))", layers="pairs[:-1]", passed_on="Z.clip(0)"):
    return function("dead_units(X, pairs)")(
        "dead = []",
        f"for W, b in {layers}: Z = X @ W.T + b; X = {passed_on}; dead.append({pick})",
        "dead",
    )


def pruner(layer="W[keep[l + 1]][:, keep[l]], b[keep[l + 1]]"):
    return function("remove_units(pairs, dead)")(
        "widths = [len(pairs[0][0].T)] + [len(b) for _, b in pairs]",
        "keep = [~np.isin(range(d), gone) for d, gone in zip(widths, [[], *dead, []])]",
        f"[({layer}) for l, (W, b) in enumerate(pairs)]",
    )


def deleting(units="gone[::-1]", layers="[list(pair) for pair in pairs]"):
    return f"""
    def remove_units(pairs, dead):
        layers = {layers}
        for l, gone in enumerate(dead):
            for unit in {units}:
                layers[l] = [np.delete(array, unit, 0) for array in layers[l]]
                layers[l + 1] = [np.delete(layers[l + 1][0], unit, 1), layers[l + 1][1]]
        return layers
    """


def saving(weights="d[l - 1] * r[l] + r[l - 1] * (d[l] - r[l])", result="w + sum(r), m * w"):
    return savings(
        "d, r = widths, [0, *removed, 0]",
        f"w = sum({weights} for l in range(1, len(d)))",
        result,
    )


def absorbing(level="max(b[unit], 0)", ratio="abs(W[unit]).sum() / abs(W[twin]).sum()", copy=True):
    return f"""
    def absorb_unit(pairs, l, unit, twin):
        pairs = [(W{".copy()" * copy}, b{".copy()" * copy}) for W, b in pairs]
        (W, b), (V, c) = pairs[l - 1 : l + 1]
        if twin is None:
            c += {level} * V[:, unit]
        else:
            V[:, twin] += {ratio} * V[:, unit]
        keep = np.arange(len(b)) != unit
        pairs[l - 1 : l + 1] = (W[keep], b[keep]), (V[:, keep], c)
        return pairs
    """


def inked(image="16 * (w > 0)", test="w @ image / 16 + b > 0"):
    return waking(f"image = {image}", f"image if {test} else None")


ANSWERS = {
    "table_logits": [
        right("bias trick", tabled("np.c_[np.ones(len(X)), X] @ T")),
        right("through columns", tabled("(T[1:].T @ X.T + T[:1].T).T", "fw.relu(Z)")),
        right("float32", tabled("np.float32(X) @ np.float32(T[1:]) + np.float32(T[0])")),
        wrong("keeps X's dtype", tabled("(X @ T[1:] + T[0]).astype(X.dtype)")),
        wrong("biases last", tabled("X @ T[:-1] + T[-1]"), "stored-biases-at-other-end"),
        wrong("1 last", tabled("np.c_[X, np.ones(len(X))] @ T"), "stored-biases-at-other-end"),
        wrong("transposed", tabled("X @ T[1:].T + T[0]"), "stored-weights-transposed"),
        wrong("no bias", tabled("X @ T[1:]"), "no-bias"),
        wrong("relu on logits", tabled(result="X"), "activated-output"),
        wrong("no relu", tabled(passed_on="Z"), "z-passed-on"),
        wrong("softmax", tabled(result="fw.softmax(Z)"), "probabilities-for-logits"),
        wrong("loop", tabled("np.array([x @ T[1:] + T[0] for x in X])"), "python-loop"),
        wrong("squeezed", tabled(result="Z.squeeze()"), "flat-result"),
        wrong("fwdlib", tabled("fw.Network([fw.Dense(T[1:].T, T[0])])(X)"), "borrowed"),
    ],
    "unpack_weights": [
        right("column order", unpacking("numbers[o : T.size].reshape(o, i, order='F'), T[0]")),
        right("lists", unpacking("list(zip(*T[1:])), T[0].tolist()")),
        right("float32", unpacking("np.float32(T[1:].T), np.float32(T[0])")),
        wrong("biases last", unpacking("T[:-1].T, T[-1]"), "stored-biases-at-other-end"),
        wrong("as stored", unpacking("T[1:], T[0]"), "stored-weights-transposed"),
        wrong("reshape", unpacking("T[1:].reshape(o, i), T[0]"), "reshape-for-transpose"),
        wrong("from the start", unpacking(rest="numbers"), "offset-not-advanced"),
        wrong("skips the weights only", unpacking(rest="numbers[i * o :]")),
        wrong("bias as a row", unpacking("T[1:].T, T[:1]")),
    ],
    "read_digits": [
        right("probabilities", reader(result="list(fw.softmax(Z).argmax(-1))")),
        right("sorting", reader("images * 0.0625", result="np.argsort(-Z)[:, 0] * 1.0")),
        right("float32", reader("images.astype(np.float32) / 16")),
        wrong("raw", reader("images"), "pixels-unscaled"),
        wrong("255", reader("images / 255"), "pixels-wrong-scale"),
        wrong("15", reader("images / 15"), "pixels-wrong-scale"),
        wrong("own maximum", reader("images / images.max()"), "pixels-wrong-scale"),
        wrong("floor", reader("images // 16"), "pixels-floor-divided"),
        wrong("in place", reader("images", first="images /= 16"), "in-place-on-integers"),
        wrong("transposed", reader("images.mT / 16"), "image-transposed"),
        wrong("no axis", reader(result="Z.argmax()"), "argmax-axis"),
        wrong("axis 0", reader(result="Z.argmax(0)"), "argmax-axis"),
        wrong("max", reader(result="Z.max(1)"), "max-for-argmax"),
        wrong("column", reader(result="Z.argmax(1, keepdims=True)"), "extra-axis"),
        wrong("relu on logits", reader(result="A.argmax(1)"), "activated-output"),
        wrong("no relu", reader(passed_on="Z"), "z-passed-on"),
        wrong("argmin", reader(result="Z.argmin(1)")),
        wrong("fwdlib", reader(first="fw.examples.digits_network()"), "borrowed"),
    ],
    "label_accuracy": [
        right("transposed", share("(predicted.T == labels).mean()")),
        right(
            "errors", share("1 - np.count_nonzero(np.squeeze(predicted) - labels) / len(labels)")
        ),
        right("float32", share("np.mean(predicted.T == labels, dtype=np.float32)")),
        right("epsilon", share("np.sum(predicted.T == labels) / (len(labels) + 1e-8)")),
        wrong("error rate", share("np.mean(predicted.T != labels)")),
        wrong("unrepaired", "label_accuracy = buggy_label_accuracy", "column-against-labels"),
        wrong(
            "column labels",
            share("np.mean(predicted == labels[:, None])"),
            "column-against-labels",
        ),
        wrong("per cent", share("100 * np.mean(predicted.T == labels)"), "count-for-share"),
        wrong("count", share("np.sum(predicted.T == labels)"), "count-for-share"),
        wrong("columns only", share("np.mean(predicted[:, 0] == labels)")),
        wrong("anywhere", share("np.isin(predicted, labels).mean()")),
    ],
    "ink_distances": [
        right("int16", distances("((np.int16(images)[:, None] - templates) ** 2).sum(2)")),
        right(
            "norms", distances("[np.linalg.norm(x * 1.0 - templates, axis=1) ** 2 for x in images]")
        ),
        right(
            "signed bytes",
            distances("D = np.int8(images[:, None] - templates) * 1.0", "np.vecdot(D, D)"),
        ),
        right("float32", distances("((np.float32(images)[:, None] - templates) ** 2).sum(2)")),
        wrong("unrepaired", "ink_distances = buggy_ink_distances", "uint8-wraps"),
        wrong(
            "wide sum",
            distances("((images[:, None] - templates) ** 2).sum(2, float)"),
            "uint8-wraps",
        ),
        wrong(
            "after subtracting",
            distances("((images[:, None] - templates) ** 2.0).sum(2)"),
            "uint8-wraps",
        ),
        wrong(
            "int8", distances("(np.int8(images[:, None] - templates) ** 2).sum(2)"), "uint8-wraps"
        ),
        wrong("scaled", distances("((images[:, None] / 16 - templates / 16) ** 2).sum(2)")),
        wrong("absolute", distances("abs(images[:, None] * 1.0 - templates).sum(2)")),
        wrong(
            "16-bit sum", distances("D = np.int16(images)[:, None] - templates", "np.vecdot(D, D)")
        ),
    ],
    "dead_units": [
        right("sums", finder("tuple(np.where(X.sum(0) == 0)[0])")),
        right("by unit", finder("[i for i, z in enumerate(Z.T) if max(z) <= 0]")),
        right("float32", finder(passed_on="np.float32(Z).clip(0)")),
        wrong("decreasing", finder("np.flatnonzero(~X.any(0))[::-1]")),
        wrong("any", finder("np.flatnonzero((X == 0).any(0))"), "sometimes-off-is-dead"),
        wrong("axis", finder("np.flatnonzero((X == 0).all(1))"), "examples-for-units"),
        wrong("live", finder("np.flatnonzero(X.any(0))"), "live-for-dead"),
        wrong("mask", finder("(X == 0).all(0)"), "mask-for-indices"),
        wrong("strict", finder("np.flatnonzero((Z < 0).all(0))"), "zero-is-active", ["ordinary"]),
        wrong("output too", finder(layers="pairs"), "counts-output-layer"),
        wrong(
            "tolerant",
            finder("np.flatnonzero(Z.max(0) < 1e-6)"),
            "faint-is-dead",
            keeps=["ordinary"],
        ),
        wrong("no relu", finder(passed_on="Z"), "z-passed-on"),
        wrong("mean", finder("np.flatnonzero(Z.mean(0) <= 0)")),
        wrong("fwdlib", finder(passed_on="fw.Network([fw.Dense(W, b, 'relu')])(X)"), "borrowed"),
        wrong(
            "isclose",
            finder("np.flatnonzero(np.isclose(X, 0).all(0))"),
            "faint-is-dead",
            keeps=["ordinary"],
        ),
        wrong(
            "nearly always off",
            finder("np.flatnonzero((X == 0).mean(0) > 0.99)"),
            keeps=["borderline"],
        ),
        wrong("a sample", finder("np.flatnonzero(~X[:100].any(0))"), keeps=["borderline"]),
    ],
    "remove_units": [
        right("masks", pruner()),
        right("from the end", deleting()),
        right("float32", pruner("np.float32(W[keep[l + 1]][:, keep[l]]), b[keep[l + 1]]")),
        wrong("reordered", pruner("W[keep[l + 1]][::-1, keep[l]], b[keep[l + 1]][::-1]")),
        wrong("rows only", pruner("W[keep[l + 1]], b[keep[l + 1]]"), "next-layer-untouched"),
        wrong("bias kept", pruner("W[keep[l + 1]][:, keep[l]], b"), "removed-unit-keeps-bias"),
        wrong("zeroed", pruner("W * keep[l], b"), "zeroed-not-removed"),
        wrong("from the front", deleting("gone"), "indices-shift"),
        wrong("in place", deleting(layers="pairs"), "changed-argument"),
        wrong("first only", deleting("gone[:1]")),
        wrong(
            "forgets the columns of a layer that loses rows",
            pruner("(W[:, keep[l]] if keep[l + 1].all() else W[keep[l + 1]]), b[keep[l + 1]]"),
            keeps=["one"],
        ),
    ],
    "pruning_savings": [
        right("layer by layer", saving()),
        right("array", saving(result="np.array([w + sum(r), m * w], float)")),
        wrong("incoming", saving("d[l - 1] * r[l]"), "next-layer-untouched"),
        wrong("twice", saving("d[l - 1] * r[l] + r[l - 1] * d[l]"), "shared-weights-counted-twice"),
        wrong(
            "remaining",
            saving("(d[l - 1] - r[l - 1]) * (d[l] - r[l])", "w + sum(d[1:]) - sum(r), m * w"),
            "remaining-for-saved",
        ),
        wrong("no biases", saving(result="w, m * w"), "biases-not-counted"),
        wrong(
            "biases as work",
            saving(result="w + sum(r), m * (w + sum(r))"),
            "biases-as-multiply-adds",
        ),
        wrong("one example", saving(result="w + sum(r), w"), "batch-ignored"),
        wrong("flops", saving(result="w + sum(r), 2 * m * w"), "flops-for-multiply-adds"),
        wrong("fwdlib", saving("fw.cost(d[l - 1 : l + 1]).multiply_adds"), "borrowed"),
    ],
    "absorb_unit": [
        right("least squares", absorbing(ratio="W[unit] @ W[twin] / (W[twin] @ W[twin])")),
        right(
            "drops the twin instead",
            absorbing().replace(
                "        if twin is None:",
                "        unit, twin = (unit, twin) if twin is None else (twin, unit)\n"
                "        if twin is None:",
            ),
        ),
        right("float32", absorbing().replace(".copy()", ".astype(np.float32)")),
        right("epsilon", absorbing(ratio="abs(W[unit]).sum() / (abs(W[twin]).sum() + 1e-8)")),
        wrong("absolute bias", absorbing("abs(b[unit])"), keeps=["twins"]),
        wrong("as if dead", absorbing("0", "0"), "contribution-lost"),
        wrong("no relu", absorbing("b[unit]"), "stuck-unit-not-rectified", ["twins"]),
        wrong("no scale", absorbing(ratio="1"), "twin-scale", ["stuck"]),
        wrong(
            "inverted scale",
            absorbing(ratio="abs(W[twin]).sum() / abs(W[unit]).sum()"),
            "twin-scale",
            ["stuck"],
        ),
        wrong("first weight", absorbing(ratio="W[unit, 0] / W[twin, 0]"), keeps=["stuck"]),
        wrong("largest weight", absorbing(ratio="W[unit].max() / W[twin].max()"), keeps=["stuck"]),
        wrong("biases", absorbing(ratio="b[unit] / b[twin]"), keeps=["stuck"]),
        wrong("in place", absorbing(copy=False), "changed-argument"),
        wrong("unchanged", "absorb_unit = lambda pairs, *spare: pairs", "zeroed-not-removed"),
        wrong("ratio of sums", absorbing(ratio="W[unit].sum() / W[twin].sum()"), keeps=["stuck"]),
    ],
    "waking_image": [
        right("uint8", inked("np.uint8(16) * (w >= 0).astype(np.uint8)", "b + w[w > 0].sum() > 0")),
        right(
            "no more ink than needed",
            waking(
                "order = np.argsort(-w)",
                "enough = np.flatnonzero(b + np.cumsum([0, *w[order]]) > 0)",
                "16.0 * np.isin(range(len(w)), order[: enough[0]]) if len(enough) else None",
            ),
        ),
        wrong("ink of 1", inked("1 * (w > 0)", "w @ image + b > 0"), "scaled-image-returned"),
        right("float32", inked(test="np.float32(w) @ np.float32(image / 16) + np.float32(b) > 0")),
        wrong("fractions of ink", inked("15.9999 * (w > 0)", "b + w[w > 0].sum() > 0")),
        wrong("255", inked("255 * (w > 0)", "w @ image / 255 + b > 0")),
        wrong(
            "all ink",
            inked("np.full(len(w), 16)", "b + w[w > 0].sum() > 0"),
            "ink-on-negative-weights",
        ),
        wrong("always", inked(test="True"), "hopeless-not-noticed", ["possible"]),
        wrong("unscaled", inked(test="w @ image + b > 0"), "hopeless-not-noticed", ["possible"]),
        wrong("zero", inked(test="w @ image / 16 + b >= 0"), "hopeless-not-noticed", ["possible"]),
        wrong("needs a positive weight", inked(test="w @ image / 16 + b > 0 and w.max() > 0")),
        wrong("a copy of w", inked("np.round(16 * w.clip(0) / abs(w).max())")),
        wrong("a margin", inked(test="w @ image / 16 + b > 1e-9")),
        wrong("ignores small weights", inked("16 * (w > 1e-6)")),
    ],
}
