from fwdcourse.banks import right, wrong


def moving(result):
    return f"def move_boundary(w, b, distance):\n    n = np.linalg.norm(w)\n    return {result}"


def placing(w="np.array([v, -u])", b="-w @ p", turn="np.sign(w @ inside + b)", result=None):
    return f"""
    def boundary_through(p, q, inside):
        u, v = q - p
        w = {w}
        b = {b}
        s = {turn}
        return {result or "s * w, s * b"}
    """


def absorbed(step, start="x", result="a"):
    return f"""
    def forward_absorbed(x, layers):
        a = {start}
        for M, g in layers:
            a = {step}
        return {result}
    """


def carrying(row="np.eye(n)[-1]", last="M", matrix="np.c_[W, b]", hidden="np.vstack([M, row])"):
    return f"""
    def without_biases(pairs):
        matrices = []
        for l, (W, b) in enumerate(pairs, 1):
            M = {matrix}
            n = M.shape[1]
            row = {row}
            matrices.append({last} if l == len(pairs) else {hidden})
        return matrices
    """


def widened(units):
    """A right design, with hidden layers of that many units of which the last carries the 1."""
    return f"""
    def without_biases(pairs):
        matrices = []
        for l, (W, b) in enumerate(pairs, 1):
            M = np.zeros(({units}, {units} if matrices else W.shape[1] + 1))
            M[: len(W), : W.shape[1]], M[: len(W), -1], M[-1, -1] = W, b, 1
            matrices.append(M[: len(W)] if l == len(pairs) else M)
        return matrices
    """


def detecting(w="2 * pattern - 1", b="misses + 0.5 - pattern.sum()", result="w, b"):
    return f"def pattern_unit(pattern, misses):\n    w, b = {w}, {b}\n    return {result}"


def logic(W="2 * rows - 1", b="1 - rows.sum(axis=1)", weight="1", rows="inputs[outputs == 1]"):
    return f"""
    def logic_network(inputs, outputs):
        rows = {rows}
        return [({W}, {b}), (np.full((1, len(rows)), {weight}), np.zeros(1))]
    """


def padded(units):
    """A right design, whose second hidden layer brings the hidden units to that many."""
    return f"""
    def logic_network(inputs, outputs):
        spare = {units} - len(inputs)
        copies = (np.tile(outputs, (spare, 1)), np.zeros(spare))
        return [(2 * inputs - 1, 1 - inputs.sum(axis=1)), copies, (np.eye(1, spare), [0])]
    """


def tent(changes="[up, -up - down, down]", biases="[-left, -peak, -right]", slopes=None):
    return f"""
    def tent_network(left, peak, right):
        up, down = {slopes or "1 / (peak - left), 1 / (right - peak)"}
        return [(np.ones((len({biases}), 1)), {biases}), ([{changes}], [0])]
    """


def joining(changes="np.diff(np.r_[0, s, 0])", biases="-xs", height="ys[0]", s=None, w="1"):
    return f"""
    def join_the_dots(xs, ys):
        s = {s or "np.diff(ys) / np.diff(xs)"}
        return [(np.full((len({biases}), 1), {w}), {biases}), ([{changes}], [{height}])]
    """


def nearest(W="T", b="-(T**2).sum(axis=1) / 2"):
    return f"def nearest_template(T):\n    return {W}, {b}"


ANSWERS = {
    "move_boundary": [
        right("through a point", moving("-w @ (w * (distance / n - b / n**2))")),
        right("plain Python", moving("float(b - distance * sum(v * v for v in w) ** 0.5)")),
        wrong("plus", moving("b + distance * n"), "moved-backwards"),
        wrong("plus, with no length", moving("b + distance"), "moved-backwards"),
        wrong("no length", moving("b - distance"), "bias-as-distance", ["unit"]),
        wrong("divides", moving("b - distance / n"), "length-misused", ["unit"]),
        wrong("squares", moving("b - distance * (w @ w)"), "length-misused", ["unit"]),
        wrong("from the origin", moving("-distance * n"), "old-bias-lost"),
        wrong("sum of sizes", moving("b - distance * np.abs(w).sum()")),
        wrong("size of the distance", moving("b - abs(distance) * n"), "distance-sign-lost"),
        wrong(
            "away from the origin", moving("b + np.copysign(distance, b) * n"), "moved-backwards"
        ),
        wrong("returns the unit", moving("w, b - distance * n")),
        wrong("scales the bias", moving("b * (1 - distance * n / b)")),
        wrong("divides by the distance", moving("b - n * distance**2 / distance")),
        right(
            "float32",
            moving("np.float32(b) - np.float32(distance) * np.linalg.norm(np.float32(w))"),
        ),
        right("an epsilon", moving("b - distance * np.sqrt(w @ w + 1e-8)")),
        wrong("two inputs at most", moving("b - distance * np.linalg.norm(w[:2])")),
        wrong("zeroes w", moving("(w.fill(0), b - distance * n)[1]"), "changed-argument"),
    ],
    "boundary_through": [
        right("tiny", placing(result="list(s * w * 1e-12), s * b * 1e-12")),
        right("length 1", placing("np.array([v, -u]) / np.hypot(u, v)")),
        right(
            "solves for z = 0, 0, 1",
            """
            def boundary_through(p, q, inside):
                *w, b = np.linalg.solve(np.c_[[p, q, inside], np.ones(3)], [0, 0, 1])
                return w, b
            """,
        ),
        wrong("never turns", placing(turn="1"), "wrong-side", ["line"]),
        wrong("always turns wrongly", placing(result="-s * w, -s * b"), "wrong-side", ["line"]),
        wrong("turns without b", placing(turn="np.sign(w @ inside) or 1"), "wrong-side", ["line"]),
        wrong("along the line", placing("q - p", turn="1"), "w-along-boundary"),
        wrong("bias sign", placing(b="w @ p", turn="np.sign(w @ (inside - p))"), "bias-sign"),
        wrong("no bias", placing(b="0", turn="np.sign(w @ (inside - p))"), "pinned-to-origin"),
        wrong("slope", placing("np.array([v / u, -1])"), "vertical-line"),
        wrong("swaps only", placing("np.array([v, u])")),
        wrong("towards inside", placing("inside - (p + q) / 2")),
        wrong("zeros", placing(result="[0, 0], 0"), "constant"),
        wrong("tiny and wrong", placing("np.array([v, u]) * 1e-12")),
        wrong(
            "no turn at the origin",
            placing(turn="np.sign(w @ inside + b) if p.any() else 1"),
            "wrong-side",
            ["line"],
        ),
        right("float32", placing("np.float32([v, -u])", "-w @ np.float32(p)")),
        right("an epsilon", placing("np.array([v, -u]) / (np.hypot(u, v) + 1e-8)")),
        wrong("b in an array", placing(result="s * w, np.array([s * b])")),
        wrong("beside the line", placing(b="0.001 - w @ p")),
    ],
    "forward_absorbed": [
        right("splits the matrix", absorbed("g(M[:, :-1] @ a + M[:, -1])")),
        right("list", absorbed("g(np.dot(M, [*a, 1]))", result="a.tolist()")),
        wrong("1 first", absorbed("g(M @ np.insert(a, 0, 1))"), "one-at-other-end"),
        wrong("once", absorbed("g(M @ a)", "np.append(x, 1)"), "one-appended-once", ["single"]),
        wrong("once, dot", absorbed("g(M.dot(a))", "np.r_[x, 1]"), "one-appended-once", ["single"]),
        wrong(
            "before g",
            absorbed("g(np.r_[M @ a, 1])", "np.r_[x, 1]", "a[:-1]"),
            "one-activated",
            ["single"],
        ),
        wrong("1 returned", absorbed("np.r_[g(M @ a), 1]", "np.r_[x, 1]"), "one-in-output"),
        wrong("appends 0", absorbed("g(M @ np.append(a, 0))"), "no-bias"),
        wrong("no activation", absorbed("M @ np.append(a, 1)")),
        wrong("in M's dtype", absorbed("g(M @ np.append(a, 1).astype(M.dtype))")),
        wrong("fwdlib", absorbed("g(M @ fw.append_one(a))"), "borrowed"),
        right("float32", absorbed("g(np.float32(M) @ np.float32(np.append(a, 1)))")),
        wrong(
            "np.append's result dropped",
            absorbed("g(M @ (np.append(a, 1), a)[1])"),
            "one-not-appended",
        ),
        wrong("no 1, dot", absorbed("g(M.dot(a))"), "one-not-appended"),
        wrong("a stored in z", absorbed("M @ np.append(a, 1); a[:] = g(a)")),
        wrong("a column", absorbed("g(M @ np.append(a, 1))", result="a[:, None]")),
        wrong("the vector first", absorbed("g(np.append(a, 1) @ M)")),
    ],
    "without_biases": [
        right("block", carrying(matrix="np.block([W, b[:, None]])", last="M.tolist()")),
        right(
            "carries a 2 in the first place",
            """
            def without_biases(pairs):
                matrices, one = [], 1
                for W, b in pairs:
                    M = np.vstack([2 / one * np.eye(W.shape[1] + 1)[-1], np.c_[W, b / one]])
                    matrices.append(np.roll(M, 1, axis=1) if matrices else M)
                    one = 2
                return [*matrices[:-1], matrices[-1][1:]]
            """,
        ),
        wrong("only absorbs", carrying(hidden="M"), "one-not-carried", ["single"]),
        wrong("a row of zeros", carrying("np.zeros(n)"), "one-not-carried", ["single"]),
        wrong("a row of ones", carrying("np.ones(n)"), "carrier-reads-inputs", ["single"]),
        wrong("carries to the end", carrying(last="np.vstack([M, row])"), "one-in-output"),
        wrong(
            "biases first",
            carrying("np.eye(n)[0]", matrix="np.c_[b, W]", hidden="np.vstack([row, M])"),
            "one-at-other-end",
        ),
        wrong("in W's dtype", carrying(matrix="np.c_[W, b].astype(W.dtype)")),
        wrong("too wide", carrying(last="np.tile(M, (101, 1))")),
        wrong("drops the biases", carrying(matrix="W", hidden="M")),
        wrong("fwdlib", carrying(matrix="fw.absorb_bias(fw.Dense(W, b))"), "borrowed"),
        right("float32", carrying(matrix="np.float32(np.c_[W, b])")),
        right("100 units", widened(100)),
        wrong("101 units", widened(101), keeps=["single"]),
        wrong(
            "a matrix too many",
            carrying().replace("return matrices", "return [*matrices, np.eye(len(b))]"),
        ),
    ],
    "pattern_unit": [
        right("thirds", detecting(result="(w / 3).tolist(), b / 3")),
        right("tiny", detecting(result="w * 1e-20, b * 1e-20")),
        right("thin margin", detecting(b="misses + 1e-6 - pattern @ pattern")),
        wrong("tie above", detecting(b="misses - pattern.sum()"), "on-the-boundary"),
        wrong(
            "tie below, in thirds",
            detecting(b="misses + 1 - pattern.sum()", result="w / 3, b / 3"),
            "on-the-boundary",
        ),
        wrong("pattern as weights", detecting("pattern"), "zeros-ignored"),
        wrong("exact", detecting(b="0.5 - pattern.sum()"), "misses-ignored", ["exact"]),
        wrong("one miss", detecting(b="min(misses, 1) + 0.5 - pattern.sum()"), None, ["exact"]),
        wrong("counts every entry", detecting(b="misses + 0.5 - len(pattern)")),
        wrong("heavy zeros", detecting("np.where(pattern, 1, -9)"), None, ["exact"]),
        wrong("zeros", detecting("0 * pattern", "0")),
        wrong("five ones at most", detecting(b="misses + 0.5 - min(pattern.sum(), 5)")),
        right("float32", detecting(result="np.float32(w / 3), np.float32(b / 3)")),
        right("a margin of 1e-12", detecting(b="misses + 1e-12 - pattern.sum()")),
        wrong(
            "four misses at most",
            detecting(b="min(misses, 4) + 0.5 - pattern.sum()"),
            None,
            ["exact"],
        ),
        wrong("w as a row", detecting(result="w[None], b")),
    ],
    "logic_network": [
        right("a unit for each 1", logic()),
        right("half margin", logic(b="0.5 - rows.sum(axis=1)", weight="2")),
        right(
            "numbers the rows, then joins the dots",
            """
            def logic_network(inputs, outputs):
                k, n = inputs.shape
                changes = np.diff(np.r_[0, np.diff(outputs), 0])
                number = ([2 ** np.arange(n)[::-1]], [0])
                return number, (np.ones((k, 1)), -np.arange(k)), ([changes], outputs[:1])
            """,
        ),
        wrong("halves", logic(b="0.5 - rows.sum(axis=1)"), "output-not-scaled"),
        wrong("rows as weights", logic("rows"), "zeros-ignored"),
        wrong("two inputs only", logic(b="1 - rows[:, 0] - rows[:, -1]"), None, ["two"]),
        wrong("first 1 only", logic(rows="inputs[outputs == 1][:1]")),
        wrong("inputs reversed", logic(rows="inputs[outputs == 1, ::-1]")),
        wrong(
            "too many units", logic(weight="1 / 101", rows="inputs[outputs == 1].repeat(101, 0)")
        ),
        wrong(
            "least squares",
            """
            def logic_network(inputs, outputs):
                *w, b = np.linalg.lstsq(np.c_[inputs, np.ones(len(inputs))], outputs)[0]
                return [([w], [b])]
            """,
            "no-hidden-layer",
        ),
        right(
            "float32",
            logic("np.float32(2 * rows - 1) / 3", "np.float32(1 - rows.sum(axis=1)) / 3", "3"),
        ),
        right("an epsilon", logic(b="1 - rows.sum(axis=1) + 1e-8")),
        right("100 hidden units", padded(100)),
        wrong("101 hidden units, in two layers", padded(101)),
        wrong(
            "two outputs",
            logic().replace("(1, len(rows))", "(2, len(rows))").replace("zeros(1)", "zeros(2)"),
        ),
    ],
    "tent_network": [
        right(
            "ReLU of 1 minus two ReLUs",
            """
            def tent_network(left, peak, right):
                sides = ([[-1], [1]], [peak, -peak])
                return [sides, ([[1 / (left - peak), 1 / (peak - right)]], [1]), ([[1]], [0])]
            """,
        ),
        right(
            "from the right",
            tent(biases="[left, peak, right]").replace("(np.ones", "(-np.ones"),
        ),
        wrong("mirrored", tent(biases="[left, peak, right]"), "kinks-mirrored"),
        wrong("slopes", tent("[up, -down, 0]"), "slopes-pile-up"),
        wrong("never levels", tent("[up, -up - down]", "[-left, -peak]"), "not-levelled"),
        wrong("slopes of 1", tent(slopes="1, 1"), "rise-for-slope"),
        wrong("symmetric", tent("[up, -2 * up, up]"), "assumes-symmetry", ["even"]),
        wrong("widths for slopes", tent(slopes="peak - left, right - peak")),
        wrong("flat W", tent().replace("(len([-left, -peak, -right]), 1)", "3")),
        wrong(
            "a far kink",
            tent("[up, -up - down, down, 1]", "[-left, -peak, -right, -right - 500]"),
            "not-levelled",
        ),
        right(
            "float32",
            tent("np.float32([up, -up - down, down])", "np.float32([-left, -peak, -right])"),
        ),
        wrong(
            "a distant kink",
            tent("[up, -up - down, down, 1]", "[-left, -peak, -right, -1e5]"),
            "not-levelled",
        ),
        wrong("no tent from 0", tent(slopes="bool(left) / (peak - left), 1 / (right - peak)")),
        right("an epsilon", tent(slopes="1 / (peak - left + 1e-8), 1 / (right - peak + 1e-8)")),
        right(
            "float32 throughout",
            tent(
                slopes="1 / np.diff(np.float32([left, peak, right]))",
                biases="-np.float32([left, peak, right])",
            ),
        ),
        wrong("lifted", tent().replace("], [0])]", "], [0.5])]")),
        wrong(
            "not quite 1 at the peak", tent(slopes="0.99 / (peak - left), 0.99 / (right - peak)")
        ),
    ],
    "join_the_dots": [
        right("from the right", joining(biases="xs", height="ys[-1]", w="-1")),
        right(
            "a ramp for each piece",
            joining("np.r_[s, -s]", "-np.r_[xs[:-1], xs[1:]]"),
        ),
        right(
            "solves for the weights",
            """
            def join_the_dots(xs, ys):
                at = np.r_[xs[1:], 2 * xs[-1] - xs[0]]
                A = np.maximum(at[:, None] - xs, 0)
                v = np.linalg.solve(A, np.r_[ys[1:], ys[-1]] - ys[0])
                return [(np.ones_like(xs)[:, None], -xs), (v[None], ys[:1])]
            """,
        ),
        wrong("runs on", joining("np.diff(np.r_[0, s])", "-xs[:-1]"), "not-levelled", ["between"]),
        wrong("mirrored", joining(biases="xs"), "kinks-mirrored"),
        wrong("slopes", joining("np.r_[s, 0]"), "slopes-pile-up"),
        wrong("rises", joining(s="np.diff(ys)"), "rise-for-slope"),
        wrong("from 0", joining(height="0"), "starts-at-zero"),
        wrong("even gaps", joining(s="np.diff(ys) / (xs[1] - xs[0])")),
        wrong("whole slopes", joining(s="(np.diff(ys) / np.diff(xs)).astype(ys.dtype)")),
        wrong(
            "a staircase through the dots",
            joining("np.r_[s, -s]", "np.r_[1e-4 - xs[1:], -xs[1:]]", s="np.diff(ys) * 1e4"),
        ),
        right("float32", joining("np.float32(np.diff(np.r_[0, s, 0]))", "np.float32(-xs)")),
        right("an epsilon", joining(s="np.diff(ys) / (np.diff(xs) + 1e-8)")),
        right(
            "float32 throughout",
            joining(
                biases="-np.float32(xs)", s="np.diff(np.float32(ys)) / np.diff(np.float32(xs))"
            ),
        ),
        wrong("eleven dots at most", joining("np.diff(np.r_[0, s[:10], 0])", "-xs[:11]")),
        wrong("lifts a single piece", joining(height="ys[0] + (len(xs) == 2)")),
        wrong(
            "falls away to the left",
            joining(
                "np.r_[np.diff(np.r_[0, s, 0]), -1]",
                "np.r_[-xs, xs[0]]",
                w="np.r_[xs * 0 + 1, -1][:, None]",
            ),
            "not-levelled",
            ["between"],
        ),
    ],
    "nearest_template": [
        right("halves", nearest()),
        right("less the first", nearest("T - T[0]", "7 - np.einsum('kd,kd->k', T, T) / 2")),
        right("tiny", nearest("T * 2e-9", "[-1e-9 * t @ t for t in T]")),
        wrong("no bias", nearest(b="np.zeros(len(T))"), "long-template-wins", ["equal"]),
        wrong(
            "cosine",
            nearest("T / np.linalg.norm(T, axis=1)[:, None]", "np.zeros(len(T))"),
            "direction-only",
            ["equal"],
        ),
        wrong("no half", nearest(b="-(T**2).sum(axis=1)"), "handicap-off", ["equal"]),
        wrong("sign", nearest(b="(T**2).sum(axis=1) / 2"), "handicap-off", ["equal"]),
        wrong("length", nearest(b="-np.linalg.norm(T, axis=1) / 2"), "handicap-off", ["equal"]),
        wrong("floor", nearest(b="-((T**2).sum(axis=1).round(6) // 2)"), None, ["equal"]),
        wrong("farthest", nearest("-2 * T", "(T**2).sum(axis=1)")),
        wrong("transposed", nearest("T.T"), "transposed-weights"),
        wrong("zeros", nearest("0 * T", "np.zeros(len(T))")),
        wrong(
            "five templates at most",
            nearest(b="-(T**2).sum(axis=1) / 2 * (len(T) < 6)"),
            "long-template-wins",
            ["equal"],
        ),
        wrong(
            "divides by a length",
            nearest("T * (T**2).sum(1)[:, None] / (T**2).sum(1)[:, None]"),
            keeps=["equal"],
        ),
        right("float32", nearest("np.float32(T)", "-(np.float32(T) ** 2).sum(axis=1) / 2")),
        right("an epsilon", nearest(b="-((np.linalg.norm(T, axis=1) + 1e-8) ** 2) / 2")),
        wrong(
            "a unit too many", nearest("np.r_[T, T[:1]]", "np.r_[-(T**2).sum(axis=1) / 2, -1e9]")
        ),
        wrong(
            "the same bias for all", nearest(b="np.ones(len(T))"), "long-template-wins", ["equal"]
        ),
    ],
}
