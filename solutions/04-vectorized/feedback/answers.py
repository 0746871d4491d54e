from fwdcourse.banks import right, wrong


def answering(signature):
    """Makes one-line answers with this signature."""
    return lambda result: f"def {signature}:\n    return {result}"


def looping(start="total = 0", step="total += W[i][j] * a[j]", keep="z.append(total + b[i])"):
    return f"""
    def affine_loops(W, a, b):
        z, total = [], 0
        for i in range(len(b)):
            {start}
            for j in range(len(a)):
                {step}
            {keep}
        return z
    """


def predicting(products='(3,), "error", (4, 1), ()', sums='(3, 4), "error", (3, 3), (1, 3)'):
    return f"def predict_shapes():\n    return [{products}], [{sums}]"


def comparing(test="abs(x - y) <= atol + rtol * abs(y)", guard="x.shape == y.shape", of="np.all"):
    return f"def agrees(x, y, atol, rtol):\n    return {guard} and {of}({test})"


listed = answering("affine_loops(W, a, b)")
product = answering("affine_product(W, a, b)")
error = answering("mean_squared_error(W, x, b, y)")
scores = answering("pixel_scores(masks, pixels, b)")
distances = answering("boundary_distances(W, x, b)")
pushes = answering("excitation(W, a)")
table = answering("knockouts(W, a, b)")
terms = answering("order_matters()")

ANSWERS = {
    "affine_loops": [
        right(
            "fsum and map",
            "import math, operator\n"
            + listed("[math.fsum(map(operator.mul, a, row)) + c for row, c in zip(W, b)]"),
        ),
        right("generator", listed("[sum(x * w for w, x in zip(r, a)) + c for r, c in zip(W, b)]")),
        right("arrays, looped over", looping("W, a, total = np.array(W), np.array(a), 0")),
        right("floats", looping(step="total = float(W[i][j]) * float(a[j]) + total")),
        right(
            "column by column, backwards",
            """
            def affine_loops(W, a, b):
                z = np.array(b, float)
                for j in reversed(range(len(a))):
                    for i, row in enumerate(W):
                        z[i] += row[j] * a[j]
                return z
            """,
        ),
        wrong(
            "bias inside",
            looping(step="total += W[i][j] * a[j] + b[i]", keep="z.append(total)"),
            "bias-in-inner-loop",
        ),
        wrong("no reset", looping("pass"), "accumulator-not-reset"),
        wrong(
            "no reset, bias first",
            looping("total += b[i]", keep="z.append(total)"),
            "accumulator-not-reset",
        ),
        wrong("replaces", looping(step="total = W[i][j] * a[j]"), "last-product-only"),
        wrong("early return", looping(keep="return [total + b[i]]"), "first-unit-only"),
        wrong("late append", looping(keep="z = [total + b[i]]"), "last-unit-only"),
        wrong("no bias", looping(keep="z.append(total)"), "no-bias"),
        wrong("indices swapped", looping(step="total += W[j][i] * a[j]"), "transposed-weights"),
        wrong("a[i]", looping(step="total += W[i][j] * a[i]")),
        wrong("adds into b", looping(keep="b[i] += total; z = b"), "changed-argument"),
        wrong("product", listed("list(np.array(W) @ a + b)"), "loops-left-to-numpy", ["values"]),
        wrong(
            "a dot for each row",
            listed("[np.sum(np.multiply(row, a)) + c for row, c in zip(W, b)]"),
            "loops-left-to-numpy",
            ["values"],
        ),
        wrong(
            "a dot of a copied row",
            listed("[np.dot([w for w in row], a) + c for row, c in zip(W, b)]"),
            "loops-left-to-numpy",
            ["values"],
        ),
        right("one-line loop", looping().replace("(len(a)):\n" + " " * 16, "(len(a)): ")),
        right(
            "products in a list",
            listed("[sum([w * x for w, x in zip(row, a)]) + c for row, c in zip(W, b)]"),
        ),
        right(
            "products in a list of arrays",
            listed(
                "[sum([r[j] * a[j] for j in range(len(a))]) for r in np.array(W)] + np.array(b)"
            ),
        ),
        wrong("fwdlib", listed("fw.Network([fw.Dense(W, b)])(a)"), "borrowed"),
        right("np.multiply for each", looping(step="total += np.multiply(W[i][j], a[j])")),
        wrong(
            "idle loops",
            looping("total = np.dot(W[i], a)", "pass"),
            "loops-left-to-numpy",
            ["values"],
        ),
        wrong(
            "loops that only add",
            looping("total, terms = 0, np.multiply(W[i], a)", "total += terms[j]"),
            "loops-left-to-numpy",
            ["values"],
        ),
        wrong(
            "finds b by the row",
            looping(keep="z.append(total + b[W.index(W[i])])"),
            keeps=["loops"],
        ),
        right("float32", looping(step="total += np.float32(W[i][j]) * np.float32(a[j])")),
    ],
    "affine_product": [
        right("einsum", product("np.einsum('ij,j', W, a, optimize=True) + b")),
        right("multiply and sum", product("(W * a).sum(axis=1) + b")),
        right("tensordot", product("np.tensordot(W, a, 1) + b")),
        right("bias trick", product("np.inner(np.c_[W, b], np.r_[a, 1])")),
        wrong("star", product("W * a + b"), "star-for-product"),
        wrong("a first", product("a @ W + b"), "transposed-weights"),
        wrong("no bias", product("W @ a"), "no-bias"),
        wrong("brackets", product("W @ (a + b)"), "bias-before-product"),
        wrong("column bias", product("W @ a + b[:, None]"), "extra-axis"),
        wrong("column input", product("W @ a.reshape(-1, 1) + b"), "extra-axis"),
        wrong("squeezed", product("np.squeeze(W @ a + b)")),
        wrong("comprehension", product("np.array([w @ a for w in W]) + b"), "python-loop"),
        wrong("apply", product("np.apply_along_axis(a.dot, 1, W) + b"), "python-loop"),
        wrong(
            "in place",
            "def affine_product(W, a, b):\n    z = W @ a\n    z += b\n    return z",
            "in-place-on-integers",
        ),
        wrong("fwdlib", product("fw.Dense(W, b).affine(a * 1.0)"), "borrowed"),
        right("float32", product("np.float32(W) @ np.float32(a) + np.float32(b)")),
        wrong("rounded", product("np.round(W @ a + b, 3)")),
    ],
    "predict_shapes": [
        right("lists", predicting('[3], "Error", [4, 1], []')),
        right("from arrays", predicting('np.ones(3).shape, "error", np.array([4, 1]), ()')),
        wrong(
            "column",
            predicting('(3, 1), "error", (4, 1), ()'),
            "vector-as-column",
            ["broadcasts"],
        ),
        wrong("commutes", predicting("(3,), (3,), (4, 1), ()"), "product-commutes", ["broadcasts"]),
        wrong(
            "no comma",
            predicting('(3), "error", (4, 1), ()'),
            "tuple-without-comma",
            ["broadcasts"],
        ),
        wrong(
            "one entry",
            predicting('(3,), "error", (4, 1), (1,)'),
            "vector-as-column",
            ["broadcasts"],
        ),
        wrong("three only", predicting('(3,), "error", (4, 1)'), None, ["broadcasts"]),
        wrong("star", predicting(sums='(3,), "error", (3, 3), (1, 3)'), "star-sums", ["products"]),
        wrong(
            "from the left",
            predicting(sums="(3, 4), (3, 4), (3, 3), (1, 3)"),
            "lines-up-first-axes",
            ["products"],
        ),
        wrong(
            "pairs off",
            predicting(sums='(3, 4), "error", (3, 1), (1, 3)'),
            "stretch-unseen",
            ["products"],
        ),
        wrong(
            "example",
            predicting('(5,), (), "error", (5, 2)', '(2,), (2, 2), (), "error"'),
            "format-example",
        ),
    ],
    "mean_squared_error": [
        right(
            "all columns",
            error("np.square(W @ x[:, None] + b.reshape(-1, 1) - y.reshape(-1, 1)).mean()"),
        ),
        right("squeeze", error("np.linalg.norm(W @ x + b.squeeze() - y.squeeze()) ** 2 / len(W)")),
        right("transposes", error("float(np.mean((W @ x + b.T - y.T) ** 2))")),
        wrong("unrepaired", error("buggy_mean_squared_error(W, x, b, y)"), "silent-table"),
        wrong("b only", error("np.mean((W @ x + b.ravel() - y) ** 2)"), "silent-table", ["biases"]),
        wrong("y only", error("np.mean((W @ x + b - y.ravel()) ** 2)"), "silent-table"),
        wrong("x as column", error("np.mean((W @ x[:, None] + b - y) ** 2)"), "silent-table"),
        wrong("always columns", error("np.mean((W @ x + b[:, 0] - y.ravel()) ** 2)")),
        wrong("first bias", error("np.mean((W @ x + b[0] - y.ravel()) ** 2)")),
        wrong("sum", error("np.sum((W @ x + b.ravel() - y.ravel()) ** 2)"), "sum-for-mean"),
        wrong(
            "loop",
            error("np.mean([(w @ x + c - t) ** 2 for w, c, t in zip(W, b, y)])"),
            "python-loop",
        ),
        wrong(
            "fwdlib",
            error("np.mean((fw.Network([fw.Dense(W, b.ravel())])(x) - y.ravel()) ** 2)"),
            "borrowed",
        ),
        wrong("y's dtype", error("np.mean((W @ x + b.ravel() - y.ravel()).astype(y.dtype) ** 2)")),
        right(
            "float32",
            error("np.mean((np.float32(W) @ np.float32(x) + np.float32(b.T - y.T)) ** 2)"),
        ),
        right("an epsilon", error("np.sum((W @ x + b.T - y.T) ** 2) / (len(W) + 1e-8)")),
        wrong("in an array", error("np.mean((W @ x + b.ravel() - y.ravel()) ** 2, keepdims=True)")),
        wrong(
            "y shaped as b is",
            error("np.mean((W @ x + ((b - y).ravel() if y.ndim > 1 else b.T - y)) ** 2)"),
            keeps=["biases"],
        ),
    ],
    "pixel_scores": [
        right("int32", scores("masks.astype(np.int32) @ pixels + b")),
        right("float32", scores("np.float32(masks) @ np.float32(pixels) + np.float32(b)")),
        right("dtype argument", scores("np.matmul(masks, pixels, dtype=np.int64) + b")),
        right("scaled and back", scores("255 * (masks @ (pixels / 255)) + b")),
        wrong("unrepaired", scores("masks @ pixels + b"), "uint8-wraps"),
        wrong("converts late", scores("(masks @ pixels).astype(float) + b"), "uint8-wraps"),
        wrong(
            "wide sum only", scores("(masks * pixels).sum(axis=1, dtype=float) + b"), "uint8-wraps"
        ),
        wrong("uint16", scores("masks.astype(np.uint16) @ pixels + b"), "still-too-narrow"),
        wrong("int16", scores("masks @ pixels.astype(np.int16) + b"), "still-too-narrow"),
        wrong("float16", scores("masks @ pixels.astype(np.float16) + b"), "still-too-narrow"),
        wrong("scaled", scores("masks @ (pixels / 255) + b")),
        wrong("b as integers", scores("masks.astype(int) @ pixels + b.astype(int)")),
        wrong("no bias", scores("masks @ (pixels * 1.0)"), "no-bias"),
        wrong("fwdlib", scores("fw.Network([fw.Dense(masks, b)])(pixels)"), "borrowed"),
        wrong(
            "a loop", scores("np.array([row @ (1.0 * pixels) for row in masks]) + b"), "python-loop"
        ),
        wrong("8 by 8 at most", scores("masks[:, :64] @ (1.0 * pixels[:64]) + b")),
    ],
    "boundary_distances": [
        right("norm", distances("(W.dot(x) + b) / np.linalg.norm(W, axis=-1)")),
        right("diagonal", distances("(W @ x + b) * np.diag(W @ W.T) ** -0.5")),
        wrong("whole norm", distances("(W @ x + b) / np.linalg.norm(W)"), "sums-everything"),
        wrong("axis 0", distances("(W @ x + b) / np.linalg.norm(W, axis=0)"), "sums-over-units"),
        wrong("no root", distances("(W @ x + b) / (W**2).sum(axis=1)"), "root-left-out"),
        wrong("no bias", distances("W @ x / np.linalg.norm(W, axis=1)"), "no-bias"),
        wrong(
            "keepdims",
            distances("(W @ x + b) / np.linalg.norm(W, axis=1, keepdims=True)"),
            "extra-axis",
        ),
        wrong("unsigned", distances("abs(W @ x + b) / np.linalg.norm(W, axis=1)")),
        right(
            "an epsilon under the root",
            distances("(W @ x + b) / np.sqrt((W**2).sum(axis=1) + 1e-8)"),
        ),
        wrong("the slow one", distances("slow_boundary_distances(W, x, b)"), "python-loop"),
        wrong(
            "in place",
            """
            def boundary_distances(W, x, b):
                z = W @ x
                z += b
                return z / np.linalg.norm(W, axis=1)
            """,
            "in-place-on-integers",
        ),
        wrong(
            "fwdlib",
            distances("fw.Network([fw.Dense(W, b)])(x) / np.linalg.norm(W, axis=1)"),
            "borrowed",
        ),
        wrong("divides by z", distances("(z := W @ x + b) ** 2 / z / np.linalg.norm(W, axis=1)")),
        right("an epsilon", distances("(W @ x + b) / (np.linalg.norm(W, axis=1) + 1e-8)")),
        right(
            "float32",
            distances(
                "((V := np.float32(W)) @ np.float32(x) + np.float32(b)) / (V**2).sum(1) ** 0.5"
            ),
        ),
        wrong(
            "divides in place",
            """
            def boundary_distances(W, x, b):
                z = W @ x + b
                z /= np.linalg.norm(W, axis=1)
                return z
            """,
            "in-place-on-integers",
        ),
    ],
    "excitation": [
        right("two products", pushes("(W @ a + abs(W) @ abs(a)) / 2")),
        right("masked sum", pushes("np.sum(W * a, axis=1, where=W * a > 0)")),
        right("fwdlib's ReLU", pushes("fw.relu(W @ np.diag(a)) @ np.ones(len(a))")),
        wrong("after the sum", pushes("np.maximum(W @ a, 0)"), "tests-the-sum"),
        wrong("positive weights", pushes("W.clip(0) @ a"), "tests-the-factors"),
        wrong("positive factors", pushes("W.clip(0) @ a.clip(0)"), "tests-the-factors"),
        wrong("boolean index", pushes("(W * a)[W * a > 0].sum()"), "sums-everything"),
        wrong("axis 0", pushes("np.maximum(W * a, 0).sum(axis=0)"), "sums-over-units"),
        wrong("counts", pushes("(W * a > 0).sum(axis=1)"), "counts-for-sum"),
        wrong("if", pushes("(W * a if W * a > 0 else 0).sum(axis=1)"), "array-as-condition"),
        wrong(
            "np.vectorize",
            pushes("np.vectorize(lambda p: max(p, 0), otypes='d')(W * a).sum(axis=1)"),
            "python-loop",
        ),
        wrong("sign by division", pushes("((P := W * a) * (1 + P / abs(P)) / 2).sum(axis=1)")),
        right("float32", pushes("np.maximum(np.float32(W) * np.float32(a), 0).sum(axis=1)")),
        right("an epsilon", pushes("np.sum(W * a, axis=1, where=W * a > 1e-8)")),
        wrong("a threshold", pushes("np.sum(W * a, axis=1, where=W * a > 0.01)")),
    ],
    "knockouts": [
        right("masked copies", table("(a * (1 - np.eye(len(a)))) @ W.T + b")),
        right("einsum", table("np.einsum('ik,k,jk->ji', W, a, ~np.eye(len(a), dtype=bool)) + b")),
        wrong("transposed", table("(W @ a + b)[:, None] - W * a"), "table-transposed"),
        wrong("keeps j", table("(W * a).T + b"), "keeps-the-input"),
        wrong("no bias", table("W @ a - (W * a).T"), "no-bias"),
        wrong("no transpose", table("W @ a + b - W * a"), "products-not-turned"),
        wrong("reshaped", table("W @ a + b - (W * a).reshape(len(a), -1)")),
        wrong("weights alone", table("W @ a + b - W.T")),
        wrong(
            "one loop left",
            table("[W @ a + b - W[:, j] * a[j] for j in range(len(a))]"),
            "python-loop",
        ),
        wrong("fwdlib", table("fw.Network([fw.Dense(W, b)])(a - np.diag(a))"), "borrowed"),
        wrong("divides by a", table("W @ a + b - (W * a**2 / a).T")),
        right(
            "float32", table("np.float32(W) @ np.float32(a) + np.float32(b) - np.float32(W * a).T")
        ),
        wrong("squeezed", table("np.squeeze(W @ a + b - (W * a).T)")),
    ],
    "agrees": [
        right("allclose", comparing("x, y, atol=atol, rtol=rtol", of="np.allclose")),
        right("largest excess", comparing("np.max(abs(x - y) - rtol * abs(y)) <= atol")),
        right(
            "entry by entry",
            comparing(
                "abs(u - v) <= atol + rtol * abs(v) for u, v in zip(x.flat, y.flat)", of="all"
            ),
        ),
        wrong("exact", comparing("x == y"), "exact-equality"),
        wrong("defaults", comparing("x, y", of="np.allclose"), "tolerances-ignored"),
        wrong("no guard", comparing(guard="True"), "comparison-broadcasts", ["values", "nan"]),
        wrong("len", comparing(guard="len(x) == len(y)"), "size-for-shape", ["values", "nan"]),
        wrong("size", comparing(guard="x.size == y.size"), "size-for-shape", ["values", "nan"]),
        wrong("ndim", comparing(guard="x.ndim == y.ndim"), None, ["values", "nan"]),
        *(
            wrong(label, comparing(test), mistake, ["shapes", "nan"])
            for label, test, mistake in [
                ("by position", "np.isclose(x, y, atol, rtol)", "tolerances-swapped"),
                ("y first", "np.isclose(y, x, rtol, atol)", "relative-to-x"),
                ("signed gap", "x - y <= atol + rtol * abs(y)", "signed-difference"),
                ("strict", "abs(x - y) < atol + rtol * abs(y)", "limit-excluded"),
                ("larger allowance", "abs(x - y) <= np.maximum(atol, rtol * abs(y))", None),
                ("largest y", "abs(x - y) <= atol + rtol * abs(y).max()", "one-tolerance-for-all"),
                (
                    "two maxima",
                    "abs(x - y).max() <= (atol + rtol * abs(y)).max()",
                    "one-tolerance-for-all",
                ),
                ("means", "abs(x - y).mean() <= atol + rtol * abs(y).mean()", None),
            ]
        ),
        wrong("signed y", comparing("abs(x - y) <= atol + rtol * y"), "signed-difference"),
        wrong("any", comparing(of="np.any"), "any-for-all"),
        wrong(
            "none too far",
            comparing("abs(x - y) > atol + rtol * abs(y)", of="not np.any"),
            "nan-slips-through",
            ["values", "shapes"],
        ),
        wrong(
            "NaN equals NaN",
            comparing("np.isclose(x, y, rtol, atol, equal_nan=True)"),
            None,
            ["values", "shapes"],
        ),
        wrong("never", comparing("False"), "constant"),
        wrong(
            "sizes only",
            comparing("np.isclose(abs(x), abs(y), rtol, atol)"),
            keeps=["shapes", "nan"],
        ),
        wrong(
            "the first rows", comparing("np.isclose(x, y, rtol, atol)[:8]"), keeps=["shapes", "nan"]
        ),
        wrong(
            "divides by y",
            comparing("abs((x - y) / y) <= atol / abs(y) + rtol"),
            keeps=["shapes", "nan"],
        ),
        wrong(
            "extra slack",
            comparing("abs(x - y) <= atol + rtol * abs(y) + 1e-12"),
            keeps=["shapes", "nan"],
        ),
        wrong("two axes", comparing(guard="x.shape[:2] == y.shape[:2]"), keeps=["values", "nan"]),
        wrong("flat arrays only", comparing(of="all"), "array-as-condition"),
        wrong("a verdict for each entry", comparing(of="np.array")),
        wrong(
            "float32",
            comparing("np.isclose(np.float32(x), np.float32(y), rtol, atol)"),
            keeps=["shapes", "nan"],
        ),
        wrong(
            "rtol as a second atol", comparing("abs(x - y) <= atol + rtol"), keeps=["shapes", "nan"]
        ),
        wrong("the tolerances multiplied", comparing("abs(x - y) <= atol * rtol * abs(y)")),
    ],
    "order_matters": [
        right("big integers", terms("[5, 10**20, 10**20, -5], (1, 1, -1, 1)")),
        right("arrays", terms("np.array([2, 1e9, 1e9, 1]), np.array([1, 1e9, -1e9, -3])")),
        wrong("example", terms("[1.0, 2.0], [3.0, 4.0]"), "format-example"),
        wrong("symmetric", terms("[1e20, 1, -1e20], [1, 1, 1]"), "small-term-lost-both-ways"),
        wrong("last bit", terms("[0.1, 0.2, 0.3], [1, 1, 1]")),
        wrong("1 against 0", terms("[1e20, -1e20, 1], [1, 1, 1]"), None, ["differ"]),
        wrong("halves", terms("[-0.5, 1e20, -1e20, 0.5], [1, 1, 1, 1]"), None, ["differ"]),
        wrong("overflow", terms("[1e308, 1e308, -1e308], [1, 1, 1]"), "overflow-for-rounding"),
        wrong("NaN", terms("[np.nan], [1]")),
        wrong("lengths", terms("[-1, 1e20, -1e20, 1], [1]")),
        right("100 terms", terms("[-1, 1e20, -1e20, 1] + [0] * 96, [1] * 100")),
        wrong("101 terms", terms("[-1, 1e20, -1e20, 1] + [0] * 97, [1] * 101")),
        wrong("not huge enough", terms("[-1, 1e9, -1e9, 1], [1] * 4"), "order-harmless"),
    ],
}
