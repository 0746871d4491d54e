from fwdcourse.banks import function, right, wrong

ROW_MAX = "Z.max(1, keepdims=True)"

columns = function("affine_columns(W, A, b)")
rows = function("affine_rows(W, A, b)")
stream = function("as_columns(values, d)")
softmax = function("softmax(Z)")
blocks = function("in_blocks(X, size, f)")
disturbed = function("disturbed_examples(X, f)")
logits = function("logits_for(P, top)")


def shared_out(shift=ROW_MAX, total="1, keepdims=True"):
    return softmax(f"powers = np.exp(Z - {shift})", f"powers / powers.sum({total})")


def sliced(block="X[:, i : i + size]", starts="0, X.shape[1], size", join="np.hstack"):
    return blocks(f"{join}([f({block}) for i in range({starts})])")


def classifier(bias="b[:, None]", last="Z", axis=0, lone="len(Z) == 1", finish=""):
    return f"""
    def classify_columns(X, pairs):
        for W, b in pairs:
            Z = W @ X + {bias}
            X = Z.clip(0)
        E = np.exp({last})
        return (E / (1 + E) if {lone} else E / E.sum({axis}, keepdims=True)){finish}
    """


def layer_tests(a="([[1], [0]], [[0, 3]], [0, 3])", b="([[1], [2]], [[1, 1]], [5, 5])"):
    return f"def layer_tests():\n    return [{a}, {b}]"


def softmax_tests(a="[[1, 1], [9, 0]]", b="[[-900, -899], [1, 0]]"):
    return f"def softmax_tests():\n    return {a}, {b}"


def compared(differs, alone="f(X[i : i + 1])[0]"):
    return disturbed("Y = f(X)", f"[i for i, y in enumerate(Y) for one in [{alone}] if {differs}]")


ANSWERS = {
    "affine_columns": [
        right("einsum", columns("np.einsum('oi,im->om', W, A) + b.reshape(-1, 1)")),
        right("through rows", columns("(A.T.dot(W.T) + b).T")),
        right("broadcast", columns("(W[..., None] * A).sum(1) + np.outer(b, np.ones(len(A.T)))")),
        right("bias trick", columns("np.c_[W, b] @ np.vstack([A, np.ones(A.shape[1])])")),
        right("tile", columns("np.tensordot(W, A, 1) + np.tile(b, (A.shape[1], 1)).T")),
        right("loop", columns("np.column_stack([W @ a + b for a in A.T]).tolist()")),
        right("float32", columns("np.float32(W) @ np.float32(A) + np.float32(b)[:, None]")),
        right("in place", columns("Z = (W @ A).astype(float)", "Z += b[:, None]", "Z")),
        wrong("flat bias", columns("W @ A + b"), "flat-bias-on-columns"),
        wrong("transposed flat bias", columns("np.dot(W, A) + b.T"), "flat-bias-on-columns"),
        wrong("star", columns("W * A + b[:, None]"), "star-for-product"),
        wrong("needless transpose", columns("W.T @ A + b[:, None]"), "transposed-weights"),
        wrong("no bias", columns("W @ A"), "no-bias"),
        wrong("bias first", columns("W @ (A + b[:, None])"), "bias-before-product"),
        wrong("row formula", columns("A @ W.T + b"), "other-layout"),
        wrong("left in rows", columns("A.T @ W.T + b"), "result-in-other-layout"),
        wrong("reshape", columns("(A.T @ W.T + b).reshape(len(W), -1)"), "reshape-for-transpose"),
        wrong(
            "tiled bias",
            columns("W @ A + np.tile(b, A.shape[1]).reshape(len(W), -1)"),
            "reshape-for-transpose",
        ),
        wrong("squeezed", columns("np.squeeze(W @ A + b[:, None])"), "flat-result"),
        wrong(
            "flat list", columns("[w @ a + c for w, c in zip(W, b) for a in A.T]"), "flat-result"
        ),
        wrong("relu", columns("np.maximum(W @ A + b[:, None], 0)"), "activation-in-affine-step"),
        wrong("+=", columns("Z = W @ A", "Z += b[:, None]", "Z"), "in-place-on-integers"),
        wrong(
            "integer buffer",
            columns(
                "Z = np.zeros((len(W), A.shape[1]), A.dtype)", "Z[:] = W @ A + b[:, None]", "Z"
            ),
            "integer-result",
        ),
        wrong("reshapes b", columns("b.shape = (-1, 1)", "W @ A + b"), "changed-argument"),
        wrong("guesses", columns("Z = W @ A", "Z + (b if len(b) == len(Z.T) else b[:, None])")),
        wrong("rounded", columns("(W @ A + b[:, None]).round(4)")),
        wrong("fwdlib", columns("fw.Network([fw.Dense(W, b)])(A, 'columns')"), "borrowed"),
        wrong("weights take the batch's dtype", columns("W.astype(A.dtype) @ A + b[:, None]")),
    ],
    "affine_rows": [
        right("float32", rows("np.float32(A) @ np.float32(W).T + np.float32(b)")),
        right("inner", rows("np.inner(A, W) + b[None]")),
        right("through columns", rows("(W @ A.T + b[:, None]).T")),
        right("loop", rows("np.array([W @ a + b for a in A])")),
        wrong("no transpose", rows("A @ W + b"), "transposed-weights"),
        wrong("column bias", rows("A @ W.T + b.reshape(-1, 1)"), "column-bias-on-rows"),
        wrong("star", rows("A * W.T + b"), "star-for-product"),
        wrong("no bias", rows("A @ W.T"), "no-bias"),
        wrong("bias first", rows("(A + b) @ W.T"), "bias-before-product"),
        wrong("column formula", rows("W @ A + b"), "other-layout"),
        wrong("left in columns", rows("W @ A.T + b[:, None]"), "result-in-other-layout"),
        wrong("reshaped W", rows("A @ W.reshape(-1, len(W)) + b"), "reshape-for-transpose"),
        wrong("reshaped Z", rows("(W @ A.T).reshape(len(A), -1) + b"), "reshape-for-transpose"),
        wrong("flattened", rows("(A @ W.T + b).flatten()"), "flat-result"),
        wrong("relu", rows("(A @ W.T + b).clip(0)"), "activation-in-affine-step"),
        wrong("+=", rows("Z = A @ W.T", "Z += b", "Z"), "in-place-on-integers"),
        wrong(
            "integer buffer",
            rows("Z = A @ W.T", "for i in range(len(Z)): Z[i] = Z[i] + b", "Z"),
            "integer-result",
        ),
        wrong("guesses", rows("A @ (W if len(W) == A.shape[1] else W.T) + b")),
        wrong("fwdlib", rows("fw.Dense(W, b).affine(A * 1.0)"), "borrowed"),
        wrong("weights take the batch's dtype", rows("A @ W.T.astype(A.dtype) + b")),
        wrong("one block only", rows("A[:128] @ W.T + b")),
        wrong("W on the left", rows("W @ A.T + b"), "result-in-other-layout"),
    ],
    "as_columns": [
        right("column order", stream("values.reshape(d, -1, order='F')")),
        right("indices", stream("values[np.arange(d)[:, None] + np.arange(0, len(values), d)]")),
        wrong("reshape", stream("values.reshape(d, -1)"), "reshape-for-transpose"),
        wrong("rows", stream("values.reshape(-1, d)"), "result-in-other-layout"),
        right("split", stream("np.column_stack(np.split(values, len(values) // d))")),
        right("float32", stream("np.float32(values).reshape(-1, d).T")),
        wrong("squeezed", stream("values.reshape(-1, d).T.squeeze()")),
        wrong("d taken for m", stream("values.reshape(d, -1).T")),
    ],
    "softmax": [
        right("logsumexp", softmax("np.exp(Z - np.logaddexp.reduce(Z, 1, keepdims=True))")),
        right("by example", softmax("[(e := np.exp(z - max(z))) / sum(e) for z in Z]")),
        right("differences", softmax("1 / np.exp(Z[:, None] - Z[..., None]).sum(2)")),
        right("through columns", softmax("E = np.exp(Z.T - Z.max(1))", "(E / E.sum(0)).T")),
        right("float32", shared_out().replace("powers = ", "Z = np.float32(Z); powers = ")),
        right(
            "shift and epsilon",
            softmax(f"E = np.exp(Z - {ROW_MAX})", "E / (E.sum(1)[:, None] + 1e-8)"),
        ),
        *(
            wrong(
                f"{epsilon} for a shift",
                softmax(f"np.exp(Z) / (np.exp(Z).sum(1)[:, None] + {epsilon})"),
                "softmax-epsilon-for-shift",
            )
            for epsilon in (1e-8, 1e-12)
        ),
        wrong("whole matrix", shared_out("Z.max()", ""), "softmax-whole-matrix"),
        wrong("whole matrix, unshifted", shared_out("0", ""), "softmax-whole-matrix"),
        wrong("batch axis", shared_out("Z.max(0)", "0"), "softmax-down-batch"),
        wrong("flat sum", shared_out(total="1"), "no-keepdims"),
        wrong("flat max", shared_out("Z.max(1)"), "no-keepdims"),
        wrong("flat max and sum", shared_out("Z.max(1)", "1"), "no-keepdims"),
        wrong("no shift", shared_out("0"), "softmax-no-shift", ["ordinary"]),
        wrong("global max", shared_out("Z.max()"), "softmax-global-max", ["ordinary"]),
        wrong("column max", shared_out("Z.max(0)"), "softmax-shift-by-class"),
        wrong("mean", shared_out("Z.mean(1)[:, None]"), "softmax-poor-shift", ["ordinary"]),
        wrong("min", shared_out("Z.min(1)[:, None]"), "softmax-poor-shift", ["ordinary"]),
        wrong(
            "numerator only",
            softmax(f"np.exp(Z - {ROW_MAX}) / np.exp(Z).sum(1, keepdims=True)"),
            "softmax-numerator-only",
        ),
        wrong("no exp", softmax("Z / Z.sum(1, keepdims=True)"), "softmax-no-exp"),
        wrong(
            "squeezed", shared_out().replace("return ", "return np.squeeze(") + ")", "flat-result"
        ),
        wrong(
            "integer buffer",
            softmax(
                "P = np.zeros_like(Z)",
                "for i, z in enumerate(Z): P[i] = np.exp(z - max(z)) / np.exp(z - max(z)).sum()",
                "P",
            ),
            "integer-result",
        ),
        wrong(
            "exp in place",
            softmax(f"E = Z - {ROW_MAX}", "np.exp(E, out=E)", "E / E.sum(1, keepdims=True)"),
            "in-place-on-integers",
        ),
        wrong(
            "shift in place",
            softmax(f"Z -= {ROW_MAX}", "np.exp(Z) / np.exp(Z).sum(1, keepdims=True)"),
            "changed-argument",
        ),
        wrong("clipped", shared_out("Z + Z.clip(-500, 500)"), keeps=["ordinary"]),
        wrong("never shifts up", shared_out(f"{ROW_MAX}.clip(0)"), keeps=["ordinary"]),
        wrong("shifts by the first", shared_out("Z[:, :1]"), keeps=["ordinary"]),
        wrong("fwdlib", softmax("fw.softmax(Z)"), "borrowed"),
        wrong("fwdlib's logarithm", softmax("np.exp(fw.log_softmax(Z))"), "borrowed"),
    ],
    "in_blocks": [
        right(
            "equal blocks",
            blocks("np.hstack([f(B) for B in np.array_split(X, -(-len(X.T) // size), 1)])"),
        ),
        right(
            "recursion",
            blocks(
                "if X.shape[1] <= size: return f(X)",
                "np.c_[in_blocks(X[:, :-size], size, f), f(X[:, -size:])]",
            ),
        ),
        right("float32", sliced("np.float32(X[:, i : i + size])")),
        wrong("squeezed", sliced() + ".squeeze()"),
        wrong("all at once", blocks("f(X)"), "block-too-large"),
        wrong("rows", sliced("X[i : i + size]", "0, len(X), size"), "slice-is-not-a-batch"),
        wrong("flat examples", sliced("X[:, i]", "X.shape[1]"), "slice-is-not-a-batch"),
        wrong("one by one", sliced("X[:, [i]]", "X.shape[1]"), "too-many-blocks"),
        wrong("stacked", sliced(join="np.concatenate"), "blocks-joined-along-units"),
        wrong(
            "drops the rest",
            sliced(starts="0, max(1, X.shape[1] - size + 1), size"),
            "examples-left-out",
            ["even"],
        ),
        wrong(
            "empty block", sliced(starts="0, X.shape[1] + 1, size"), "too-many-blocks", ["ragged"]
        ),
        wrong(
            "interleaved",
            blocks("n = -(-len(X.T) // size)", "np.hstack([f(X[:, i::n]) for i in range(n)])"),
        ),
        wrong("X's dtype", sliced() + ".astype(X.dtype)", "integer-result", ["ragged"]),
        wrong(
            "size blocks",
            blocks("np.hstack([f(B) for B in np.array_split(X, size, 1)])"),
            "size-as-number-of-blocks",
        ),
    ],
    "classify_columns": [
        right("tiled bias", classifier(bias="np.tile(b, (len(X.T), 1)).T")),
        right("borrows relu", classifier().replace("Z.clip(0)", "fw.relu(Z)")),
        right(
            "through rows",
            """
            def classify_columns(X, pairs):
                (W, b), *rest = pairs
                Z = X.T @ W.T + b
                if rest:
                    return classify_columns(np.maximum(Z.T, 0), rest)
                total = np.logaddexp.reduce(Z, 1, initial=0 if len(b) == 1 else -np.inf)
                return np.exp(Z.T - total)
            """,
        ),
        right("float32", classifier(last="np.float32(Z)")),
        right("epsilon", classifier().replace("E.sum(0, keepdims=True)", "(E.sum(0) + 1e-8)")),
        wrong(
            "sigmoid in any layer of one unit",
            classifier().replace("Z.clip(0)", "Z.clip(0) if len(Z) > 1 else fw.sigmoid(Z)"),
            keeps=["square"],
        ),
        wrong("unrepaired", "classify_columns = buggy_classify_columns", "flat-bias-on-columns"),
        wrong("flat bias", classifier(bias="b"), "flat-bias-on-columns"),
        wrong("relu on logits", classifier(last="X"), "activated-output"),
        wrong("axis", classifier(axis=1), "softmax-down-batch", ["single"]),
        wrong("lone softmax", classifier(lone="False"), "softmax-of-one", ["square", "any"]),
        wrong("always the sigmoid", classifier(lone="True"), keeps=["single"]),
        wrong("squeezed", classifier(finish=".squeeze()"), "flat-result", ["square"]),
        wrong("no relu", classifier().replace("Z.clip(0)", "Z")),
        wrong("fwdlib", classifier(last="fw.log_softmax(Z.T).T"), "borrowed"),
        wrong(
            "sigmoid for two",
            classifier(lone="len(Z) <= 2 and Z.shape != (2, 2)"),
            keeps=["square", "single"],
        ),
        wrong("clipped", classifier(last="np.minimum(Z, 50)"), keeps=["square", "single"]),
    ],
    "layer_tests": [
        right("one input", layer_tests()),
        right(
            "three units",
            layer_tests(
                "(np.eye(3), -np.outer([1, 2, 4], np.ones(3)), np.array([1, 2, 4]))",
                "(np.eye(3), np.arange(9).reshape(3, 3), np.zeros(3))",
            ),
        ),
        wrong("loud", layer_tests(a="([[1], [2]], [[1, 2, 3]], [1, 2])"), "test-not-silent", ["b"]),
        wrong(
            "one example", layer_tests(a="([[1], [2]], [[1]], [1, 2])"), "test-not-silent", ["b"]
        ),
        wrong("both", layer_tests(b="([[1], [2]], [[1, 1]], [1, 2])"), "test-catches-two", ["a"]),
        wrong("one unit", layer_tests(b="([[1]], [[1, 2]], [1])"), "batch-hides-bug", ["a"]),
        wrong("faint", layer_tests(b="([[0], [0.09]], [[1, 1]], [0, 0])"), keeps=["a"]),
        wrong("entry too large", layer_tests(b="([[0], [10_001]], [[1, 1]], [0, 0])"), keeps=["a"]),
        wrong("overflow", layer_tests(b="([[1e300], [0]], [[1e300, 1]], [0, 0])"), keeps=["a"]),
        wrong("too large", layer_tests(b="(np.eye(11), np.tri(11), np.zeros(11))"), keeps=["a"]),
        wrong("half done", layer_tests(a="None"), keeps=["b"]),
    ],
    "softmax_tests": [
        right("negative", softmax_tests()),
        right(
            "three classes", softmax_tests("np.diag([0, 3, 9])", "1e4 * np.eye(3) * [1, 0.5, 0.1]")
        ),
        wrong("oblong", softmax_tests(a="[[1, 2, 3], [3, 1, 1]]"), "test-not-silent", ["b"]),
        wrong("equal sums", softmax_tests(a="[[1, 2], [3, 4]]"), "batch-hides-bug", ["b"]),
        wrong("merely large", softmax_tests(b="[[1000, 0]]"), "batch-hides-bug", ["a"]),
        wrong("both", softmax_tests(b="[[0, 0], [0, 1000]]"), "test-catches-two", ["a"]),
        wrong("too large", softmax_tests(b="[[0, 0], [2e4, 2e4]]"), keeps=["a"]),
        wrong("NaN in", softmax_tests(b="[[np.nan, 0], [0, 0]]"), keeps=["a"]),
    ],
    "disturbed_examples": [
        right("allclose", compared("not np.allclose(y, one)")),
        right("at the stated limit", compared("np.linalg.norm(y - one) > 1e-3", "f(X[[i]])")),
        right("at the other limit", compared("abs(y - one).max() > 1e-9", "f([X[i]])")),
        wrong("exact", compared("(y != one).any()"), "batched-exact-equality"),
        wrong("no abs", compared("(y - one).max() > 1e-6"), "one-sided-difference"),
        wrong("no abs, reversed", compared("(one - y).max() > 1e-6"), "one-sided-difference"),
        wrong("all", compared("(abs(y - one) > 1e-6).all()"), "all-for-any"),
        wrong("flat", compared("not np.allclose(y, one)", "f(X[i])"), "slice-is-not-a-batch"),
        wrong("decreasing", compared("not np.allclose(y, one)") + "[::-1]"),
        wrong("needs company", compared("not np.allclose(y, one) or len(X) == 1")),
        wrong("reports all", compared("abs(y - one - 1).max() > 1e-6")),
        wrong("sums", compared("abs(sum(y - one)) > 1e-6")),
        wrong("means", compared("abs(y - one).mean() > 1e-3")),
        wrong("coarse", compared("abs(y - one).max() > 0.01")),
        wrong("first output", compared("abs(y - one)[0] > 1e-6")),
        wrong("last output", compared("abs(y - one)[-1] > 1e-6")),
    ],
    "logits_for": [
        right("ratios", logits("(np.log(P.T / P.max(1)) + top).T")),
        right("softmax's own", logits("Z = np.log(3 * P)", "Z + np.c_[top - Z.max(-1)]")),
        right(
            "float32", logits("Z = np.log(np.float32(P))", "Z + np.c_[np.float32(top) - Z.max(1)]")
        ),
        right("epsilon", logits("Z = np.log(P + 1e-8)", "Z + np.c_[top - Z.max(1)]")),
        wrong("clips P", logits("Z = np.log(P.clip(1e-3))", "Z + np.c_[top - Z.max(1)]")),
        wrong("no shift", logits("np.log(P)"), keeps=["shares"]),
        wrong(
            "only adds top", logits("np.log(P) + top[:, None]"), "top-added-as-it-is", ["shares"]
        ),
        wrong("no log", logits("P + (top - P.max(1))[:, None]"), "exp-not-undone"),
        wrong("log odds", logits("np.log(P / (1 - P))"), "undoes-sigmoid-for-softmax"),
        wrong("flat top", logits("np.log(P / P.max(1, keepdims=True)) + top"), "no-keepdims"),
        wrong(
            "global max",
            logits("np.log(P / P.max()) + top[:, None]"),
            "one-shift-for-all-rows",
            ["shares"],
        ),
        wrong("scales", logits("np.log(P) * (top / np.log(P).max(1))[:, None]")),
        wrong(
            "loop",
            logits("[np.log(p / p.max()) + t for p, t in zip(P, top)]"),
            "python-loop",
            ["shares"],
        ),
    ],
}
