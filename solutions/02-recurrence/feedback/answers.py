from fwdcourse.banks import right, wrong


def passing(step, start="x", layers="layers", result="a"):
    return f"""
    def forward(x, layers):
        a = {start}
        for W, b, g in {layers}:
            {step}
        return {result}
    """


def keeping(start="[x]", step="z = W @ a + b; a = g(z)", result="zs, kept"):
    return f"""
    def forward_keeping(x, layers):
        a, zs, kept = x, [], {start}
        for W, b, g in layers:
            {step}
            zs.append(z)
            kept.append(a)
        return {result}
    """


def merging(step):
    return f"""
    def collapse(pairs):
        W, b = pairs[0]
        for V, c in pairs[1:]:
            {step}
        return W, b
    """


def counting(layers="pairs[:-1]", test="z > 0", passed_on="np.maximum(z, 0)"):
    return f"""
    def count_active(x, pairs):
        counts = []
        for W, b in {layers}:
            z = W @ x + b
            counts.append(np.sum({test}))
            x = {passed_on}
        return counts
    """


def by_hand(z1="[4.5, 4, -1.5]", a1="[4.5, 4, 0]", output="-5.5"):
    return f"def pass_by_hand():\n    return {z1}, {a1}, {output}"


def three_tests(
    a="([3], [([[2]], [1]), ([[1]], [0])])",
    b="([2], [([[-1]], [4]), ([[3]], [1])])",
    c="([1, 1], [([[1, -3]], [0])])",
):
    return f"def telling_tests():\n    return [{a}, {b}, {c}]"


def inverse(x, z="np.log(p / (1 - p)) - b"):
    return f"def input_for_output(w, b, p):\n    z = {z}\n    return {x}"


def recovering(W, b="f(np.zeros(d))"):
    return f"def recover_layer(f, d):\n    b = {b}\n    return {W}, b"


ANSWERS = {
    "relu": [
        right("mask product", "def relu(z):\n    return z * (z > 0)"),
        right("mean with abs", "relu = lambda v: (v + abs(v)) / 2"),
        right("clip", "def relu(z, floor=0):\n    print(z)\n    return z.clip(floor)"),
        right("copy and mask", "def relu(z):\n    a = z.copy()\n    a[a < 0] = 0\n    return a"),
        wrong("np.max", "def relu(z):\n    return np.max(z, 0)", "max-reduces"),
        wrong("built-in max", "def relu(z):\n    return max(z, 0)", "array-as-condition"),
        wrong("if", "def relu(z):\n    return z if z > 0 else 0 * z", "array-as-condition"),
        wrong("in place", "def relu(z):\n    z[z < 0] = 0\n    return z", "changed-argument"),
        wrong("step", "def relu(z):\n    return z > 0", "step-for-relu"),
        wrong("abs", "def relu(z):\n    return np.abs(z)", "abs-for-relu"),
        wrong("capped", "def relu(z):\n    return np.clip(z, 0, 255)"),
        wrong("flattened", "def relu(z):\n    return np.maximum(z.ravel(), 0)"),
        wrong("prints", "def relu(z):\n    print(np.maximum(z, 0))", "no-return"),
        wrong("example", "def relu(z):\n    return np.array([0, 0, 3])", "constant"),
        wrong("misspelt", "def relu(z):\n    return np.maximum(x, 0)", "unknown-name"),
        wrong("fwdlib", "relu = fw.relu", "borrowed"),
        wrong(
            "raise left in",
            "def relu(z):\n    a = np.maximum(z, 0)\n    raise NotImplementedError()",
            "raise-left-in",
        ),
        wrong(
            "notebook variable",
            "v = np.array([-2, 0, 3])\ndef relu(z):\n    return np.maximum(v, 0)",
            "notebook-variable",
        ),
        wrong("a ceiling", "def relu(z):\n    return z.clip(0, 1000)"),
        wrong("three axes at most", "def relu(z):\n    return z.clip(0) if z.ndim < 4 else z"),
        right("float32", "def relu(z):\n    return np.maximum(np.float32(z), 0)"),
        right("an epsilon", "def relu(z):\n    return z * (z > 1e-8)"),
        wrong("floats only", "def relu(z):\n    return np.maximum(z, 0.0, out=np.empty_like(z))"),
        wrong("rounded", "def relu(z):\n    return np.maximum(z, 0).round(4)"),
    ],
    "sigmoid": [
        right("textbook", "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"),
        right(
            "where",
            """
            def sigmoid(z):
                return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))
            """,
        ),
        right("logaddexp", "def sigmoid(z):\n    return np.exp(-np.logaddexp(0, -z))"),
        right("scipy", "from scipy.special import expit as sigmoid"),
        right("clipped", "def sigmoid(z):\n    return 1 / (1 + np.exp(-np.clip(z, -500, 500)))"),
        right(
            "errstate",
            """
            def sigmoid(z):
                with np.errstate(over="ignore"):
                    return 1 / (1 + np.exp(-z))
            """,
        ),
        wrong("brackets", "def sigmoid(z):\n    return 1 / 1 + np.exp(-z)", "sigmoid-unbracketed"),
        wrong("sign", "def sigmoid(z):\n    return 1 / (1 + np.exp(z))", "sigmoid-flipped"),
        wrong(
            "two exponentials",
            "def sigmoid(z):\n    return np.exp(z) / (1 + np.exp(z))",
            "infinity-over-infinity",
            keeps=["ordinary"],
        ),
        wrong(
            "tanh from exponentials",
            """
            def sigmoid(z):
                return (1 + (np.exp(z) - 1) / (np.exp(z) + 1)) / 2
            """,
            "infinity-over-infinity",
            keeps=["ordinary"],
        ),
        wrong(
            "integer buffer",
            """
            def sigmoid(z):
                a = np.zeros_like(z)
                a[...] = 1 / (1 + np.exp(-z))
                return a
            """,
            "integer-result",
        ),
        wrong("clipped hard", "def sigmoid(z):\n    return 1 / (1 + np.exp(-np.clip(z, -8, 8)))"),
        wrong("fwdlib", "def sigmoid(z):\n    return fw.sigmoid(z)", "borrowed"),
        right("float32", "def sigmoid(z):\n    return 1 / (1 + np.exp(-np.float32(z)))"),
        right("an epsilon", "def sigmoid(z):\n    return 1 / (1 + np.exp(-z) + 1e-8)"),
        wrong("rounded", "def sigmoid(z):\n    return (1 / (1 + np.exp(-z))).round(3)"),
        wrong("squeezed", "def sigmoid(z):\n    return np.squeeze(1 / (1 + np.exp(-z)))"),
        wrong(
            "two exponentials in float32",
            "def sigmoid(z):\n    e = np.exp(np.float32(z))\n    return e / (1 + e)",
            "infinity-over-infinity",
            keeps=["ordinary"],
        ),
        wrong("NaN below 0", "def sigmoid(z):\n    return 1 / (1 + np.exp(-np.sqrt(z) ** 2))"),
    ],
    "pass_by_hand": [
        right("arrays", by_hand(z1="np.array([4.5, 4.0, -1.5])", output="np.array([-5.5])")),
        right("sums", by_hand(a1="(2 + 2 + 0.5, 6 - 1 - 1, 0)", output="-9 + 2 + 1.5")),
        wrong("no bias", by_hand(z1="[4, 5, -2.5]"), "no-bias"),
        wrong("no ReLU", by_hand(a1="[4.5, 4, -1.5]"), "z-passed-on"),
        wrong("z to layer 2", by_hand(output="-11.5"), "z-passed-on"),
        wrong("ReLU at the output", by_hand(output="0"), "activated-output"),
        wrong("slip", by_hand(z1="[4.5, 4, -0.5]")),
        right("just within the tolerance", by_hand(z1="[4.50005, 4, -1.5]", output="-5.50006")),
        wrong("just beyond it", by_hand(output="-5.50007")),
        wrong("example", by_hand("[1, 2, 3]", "[1, 2, 3]", "4"), "format-example"),
    ],
    "forward": [
        right("einsum", passing("a = g(np.einsum('ij,j', W, a) + b)")),
        right("multiply and sum", passing("a = g((W * a).sum(axis=1) + b)")),
        right("bias trick", passing("a = g(np.c_[W, b].dot(np.append(a, 1)))")),
        right("own array in place", passing("z = np.inner(W, a) * 1.0; z += b; a = g(z)")),
        right(
            "recursion",
            """
            def forward(x, layers):
                if not layers:
                    return x
                W, b, g = layers[-1]
                return g(np.tensordot(W, forward(x, layers[:-1]), 1) + b)
            """,
        ),
        wrong("star", passing("a = g(W * a + b)"), "star-for-product"),
        wrong("transposed", passing("a = g(W.T @ a + b)"), "transposed-weights"),
        wrong("no bias", passing("a = g(W @ a)"), "no-bias"),
        wrong("late bias", passing("a = g(W @ a) + b"), "bias-after-activation"),
        wrong("early bias", passing("a = g(W @ (a + b))"), "bias-before-product"),
        wrong("always x", passing("a = g(W @ x + b)"), "input-to-every-layer"),
        wrong("z passed on", passing("a = W @ a + b", result="g(a)"), "z-passed-on"),
        wrong("no activation", passing("a = W @ a + b"), "no-activation"),
        wrong("always ReLU", passing("a = np.maximum(W @ a + b, 0)"), "ignores-g"),
        wrong("last z", passing("z = W @ a + b; a = g(z)", result="z"), "returns-z"),
        wrong("off by one", passing("a = g(W @ a + b)", layers="layers[:-1]"), "stops-early"),
        wrong(
            "two layers",
            passing("a = g(W @ a + b)", layers="layers[:2]"),
            "stops-early",
            keeps=["shallow"],
        ),
        wrong("column bias", passing("a = g(W @ a + b.reshape(-1, 1))"), "extra-axis"),
        wrong("column", passing("a = g(W @ a + b[:, None])", start="x[:, None]"), "extra-axis"),
        wrong("+= on integers", passing("z = W @ a; z += b; a = g(z)"), "in-place-on-integers"),
        wrong("squeezed", passing("a = g(W @ a + b)", result="a.squeeze()")),
        wrong(
            "stale activation",
            """
            def forward(x, layers):
                kept = [x]
                for W, b, g in layers[:-1]:
                    kept.append(g(W @ kept[-1] + b))
                W, b, g = layers[-1]
                return g(W @ kept[max(len(kept) - 2, 0)] + b)
            """,
            "stale-activation",
        ),
        wrong(
            "pops",
            passing("a = g(W @ a + b)", layers="[layers.pop(0) for _ in range(len(layers))]"),
            "changed-argument",
        ),
        wrong("fwdlib", passing("a = g(fw.Network([fw.Dense(W, b)])(a))"), "borrowed"),
        wrong(
            "the reference",
            "from fwdcourse.questions.catalogue import find\nforward = find('forward').reference",
            "borrowed",
        ),
        wrong("z in a copy of b", passing("z = b.copy(); z[:] = W @ a + b; a = g(z)")),
        wrong("the first g throughout", passing("a = layers[0][2](W @ a + b)"), "ignores-g"),
        right("float32", passing("a = g(np.float32(W) @ np.float32(a) + np.float32(b))")),
        wrong("in x's dtype", passing("a = g(W.astype(x.dtype) @ a + b)")),
        wrong("a stored in z", passing("a = W @ a + b; a[:] = g(a)"), "integer-result"),
        wrong("clipped", passing("a = g(np.clip(W @ a + b, -100, 100))")),
    ],
    "forward_keeping": [
        right("tuples", keeping(result="[tuple(zs), tuple(kept)]")),
        right("lists", keeping("[x.tolist()]", "z = list(W.dot(a) + b); a = g(np.array(z))")),
        wrong("no input", keeping(start="[]"), "input-not-kept"),
        wrong("overwritten", keeping(step="z = W @ a + b; z[:] = g(z); a = z"), "z-overwritten"),
        wrong("swapped", keeping(result="kept, zs"), "lists-swapped"),
        wrong("+=", keeping(step="z = W @ a; z += b; a = g(z)"), "in-place-on-integers"),
        wrong("z without bias", keeping(step="z = W @ a; a = g(z + b)")),
        wrong("z in a copy of b", keeping(step="z = b.copy(); z[:] = W @ a + b; a = g(z)")),
        right(
            "float32", keeping(step="z = np.float32(W) @ np.float32(a) + np.float32(b); a = g(z)")
        ),
        wrong("x among the zs", keeping(result="[x, *zs], kept")),
        wrong("five layers at most", keeping(result="zs[:5], kept[:6]")),
    ],
    "collapse": [
        right("dot", merging("b = np.dot(V, b) + c; W = np.dot(V, W)")),
        right(
            "augmented",
            merging("M = V @ np.c_[W, b]; W, b = M[:, :-1], M[:, -1] + c"),
        ),
        wrong("order", merging("W, b = W @ V, V @ b + c"), "product-order"),
        wrong("summed", merging("W, b = V @ W, b + c"), "biases-summed"),
        wrong("last bias", merging("W, b = V @ W, c"), "last-bias-only", keeps=["weights"]),
        wrong("no new bias", merging("W, b = V @ W, V @ b"), keeps=["weights"]),
        wrong(
            "keeps W's dtype", merging("W, b = (V @ W).astype(W.dtype), V @ b + c"), keeps=["bias"]
        ),
        wrong(
            "keeps b's dtype",
            merging("W, b = V @ W, (V @ b + c).astype(b.dtype)"),
            keeps=["weights"],
        ),
        right(
            "float32",
            merging(
                "V = np.float32(V); W, b = V @ np.float32(W), V @ np.float32(b) + np.float32(c)"
            ),
        ),
        wrong(
            "b as a column",
            merging("W, b = V @ W, V @ b.reshape(-1, 1) + c[:, None]"),
            keeps=["weights"],
        ),
        wrong("the last layer alone", merging("W, b = V, c"), "last-bias-only"),
    ],
    "count_active": [
        right("after ReLU", counting(test="z.clip(0) != 0")),
        right(
            "array",
            counting(passed_on="z * (z > 0)").replace("return counts", "return np.array(counts)"),
        ),
        wrong("unrepaired", counting("pairs", "z >= 0", "z"), "counts-output-layer"),
        wrong("no ReLU", counting(passed_on="z"), "z-passed-on"),
        wrong("the mask", counting(passed_on="1.0 * (z > 0)"), "mask-passed-on"),
        wrong("ties", counting(test="z >= 0"), "zero-is-active", keeps=["ordinary"]),
        wrong("all", counting(test="np.maximum(z, 0) >= 0"), "counts-every-unit"),
        wrong("threshold", counting(test="z > 0.01"), keeps=["zeros"]),
        wrong("a small margin", counting(test="z > 1e-8"), keeps=["zeros"]),
        wrong(
            "one unit means the output",
            counting(layers="[p for p in pairs[:-1] if len(p[1]) > 1]"),
            keeps=["zeros"],
        ),
        right("float32", counting(test="np.float32(z) > 0", passed_on="np.float32(z).clip(0)")),
        wrong("ties, and no ReLU", counting(test="z >= 0", passed_on="z"), "two-bugs-left"),
        wrong("the output, and no ReLU", counting("pairs", passed_on="z"), "counts-output-layer"),
        wrong("a tiny margin", counting(test="z > 1e-12"), keeps=["zeros"]),
        wrong("four hidden layers at most", counting("pairs[:-1][:4]")),
    ],
    "telling_tests": [
        right("other numbers", three_tests()),
        right("arrays", three_tests(a="(np.ones(2), [(2 * np.eye(2), np.zeros(2))] * 3)")),
        wrong("missing", three_tests(b="None"), keeps=["a", "c"]),
        wrong(
            "harmless", three_tests(c="([1], [([[1]], [0])])"), "test-hides-bug", keeps=["a", "b"]
        ),
        wrong(
            "catches two",
            three_tests(b="([1], [([[-1]], [3]), ([[1]], [0])])"),
            "test-catches-two",
            keeps=["a", "c"],
        ),
        wrong(
            "crashes",
            three_tests(a="([1], [([[1], [2]], [0, 0]), ([[1, 1]], [0])])"),
            keeps=["b", "c"],
        ),
        wrong("a near miss", three_tests(c="([1], [([[-0.05]], [0])])"), keeps=["a", "b"]),
        right("a miss of exactly 0.1", three_tests(c="([1], [(np.float32([[-0.1]]), [0])])")),
        wrong(
            "in another order",
            three_tests(a="([1], [([[-1]], [0])])", c="([1], [([[2]], [0]), ([[1]], [0])])"),
            "test-hides-bug",
            keeps=["b"],
        ),
        wrong(
            "another program is a little off",
            three_tests(a="([1], [([[1]], [0]), ([[3]], [0]), ([[1], [0]], [0, -0.001])])"),
            "test-catches-two",
            keeps=["b", "c"],
        ),
    ],
    "input_for_output": [
        right(
            "largest weight", inverse("np.eye(len(w))[abs(w).argmax()] * z / w[abs(w).argmax()]")
        ),
        right("least squares", inverse("np.linalg.lstsq(w[None], [z])[0].tolist()")),
        wrong("z is p", inverse("w * z / (w @ w)", "p - b"), "sigmoid-not-undone"),
        wrong("no bias", inverse("w * z / (w @ w)", "np.log(p / (1 - p))"), "bias-not-undone"),
        wrong(
            "first weight",
            inverse("np.append(z / w[0], np.zeros(len(w) - 1))"),
            "divides-by-zero-weight",
            keeps=["dense"],
        ),
        wrong("length not squared", inverse("w * z / np.linalg.norm(w)")),
        wrong(
            "divides by each weight",
            inverse("z / np.where(w, w, np.inf)"),
            "each-input-supplies-all",
        ),
        wrong(
            "0 for even odds",
            inverse("w * z / (w @ w) * (p != 0.5)"),
            "bias-not-undone",
            ["sparse"],
        ),
        wrong(
            "equal inputs, if sparse",
            inverse("w * z / (w @ w) if w.all() else np.ones(len(w)) * z / w.sum()"),
            keeps=["dense"],
        ),
        right("float32", inverse("np.float32(w) * np.float32(z) / np.float32(w @ w)")),
        right(
            "epsilons of 1e-8", inverse("w * z / (w @ w + 1e-8)", "np.log(p / (1 - p + 1e-8)) - b")
        ),
        right("an epsilon of 1e-12", inverse("w * z / (w @ w + 1e-12)")),
        right(
            "p just within the tolerance",
            inverse("w * z / (w @ w)", "-np.log(1 / (p + 9e-6) - 1) - b"),
        ),
        wrong("p just beyond it", inverse("w * z / (w @ w)", "-np.log(1 / (p + 1.1e-5) - 1) - b")),
        wrong("a column", inverse("w[:, None] * z / (w @ w)")),
        wrong(
            "p from 0.02 only",
            inverse("w * z / (w @ w)", "-np.log(1 / (max(p, 0.02) if w.all() else p) - 1) - b"),
            keeps=["sparse"],
        ),
    ],
    "recover_layer": [
        right("steps of 2", recovering("np.array([(f(2 * e) - b) / 2 for e in np.eye(d)]).T")),
        right(
            "lists",
            recovering("list(zip(*[f([int(i == j) for j in range(d)]) - b for i in range(d)]))"),
        ),
        wrong(
            "bias left in",
            recovering("np.array([f(e) for e in np.eye(d)]).T"),
            "bias-left-in-weights",
            keeps=["bias"],
        ),
        wrong(
            "rows",
            recovering("np.array([f(e) - b for e in np.eye(d)])"),
            "responses-as-rows",
            keeps=["bias"],
        ),
        wrong(
            "wasteful",
            recovering("np.array([f(e) - f(0 * e) for e in np.eye(d)]).T"),
            "repeats-calls",
            keeps=["bias", "weights"],
        ),
        right(
            "float32",
            recovering(
                "np.array([np.float32(f(e)) - b for e in np.eye(d)]).T",
                "np.float32(f(np.zeros(d)))",
            ),
        ),
        right(
            "steps of 1e-8", recovering("np.array([(f(1e-8 * e) - b) / 1e-8 for e in np.eye(d)]).T")
        ),
        wrong(
            "one call too many",
            recovering(
                "np.array([f(e) - b for e in np.eye(d)]).T", "f(np.zeros(d)) + 0 * f(np.zeros(d))"
            ),
            "repeats-calls",
            keeps=["bias", "weights"],
        ),
        wrong("a batch for f", recovering("(f(np.eye(d)) - b).T")),
        wrong(
            "b from an input of ones",
            recovering("np.array([f(1 + e) - b for e in np.eye(d)]).T", "f(np.ones(d))"),
            keeps=["weights"],
        ),
    ],
}
