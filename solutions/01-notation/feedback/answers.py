from fwdcourse.banks import right, wrong


def shapes(pair, layers="zip(widths, widths[1:])"):
    return f"def layer_shapes(widths):\n    return [({pair}) for n, d in {layers}]"


def widths(result):
    return f"def widths_from_shapes(shapes):\n    return {result}"


def reading(entry="-0.9", matrix="[[0.8, -1.2, 0.4], [-0.6, 1.5, -0.2]]"):
    return f"def read_diagram():\n    return {entry}, {matrix}"


def routing(result):
    return f"def routing_weights(sources, d0):\n    return {result}"


def counting(term, layers="zip(widths, widths[1:])", extra=""):
    return f"def count_parameters(widths):\n    return sum({term} for n, d in {layers}){extra}"


def summary(layers="len(widths) - 1", hidden="sum(widths[1:-1])", biases="sum(widths[1:])"):
    return f"def summarise(widths, m):\n    return {layers}, {hidden}, {biases}"


def misfit(test="W[1] != d or b != (W[0],)", start=1, first="d0", found="return l", step="W[0]"):
    return f"""
    def first_misfit(d0, shapes):
        d, last = {first}, 0
        for l, (W, b) in enumerate(shapes, {start}):
            if {test}:
                {found}
            d = {step}
        return last
    """


def search(count="fw.cost(trial).parameters", tried="range(1, 101)", trial="list(widths)"):
    return f"""
    def missing_width(widths, parameters):
        gap, trial = widths.index(None), {trial}
        for width in {tried}:
            trial[gap] = width
            if {count} == parameters:
                return width
    """


def solving(each_unit, result="(parameters - known) / each_unit", bias=1):
    return f"""
    def missing_width(widths, parameters):
        gap = widths.index(None)
        d = [width or 0 for width in widths]
        known = sum((n + {bias}) * units for n, units in zip(d, d[1:]))
        each_unit = {each_unit}
        return {result}
    """


def design(result):
    return f"def exact_widths():\n    return {result}"


ANSWERS = {
    "layer_shapes": [
        right("lists", shapes("[d, n], [d]")),
        right("from arrays", shapes("np.zeros((d, n)).shape, np.zeros(d).shape")),
        right("NumPy integers", shapes("(d, n), (d,)", "np.c_[widths[:-1], widths[1:]]")),
        wrong("in, out", shapes("(n, d), (d,)"), "shape-in-out"),
        wrong("names swapped", shapes("(n, d), (n,)"), "shape-in-out"),
        wrong("bias per input", shapes("(d, n), (n,)"), "bias-per-input"),
        wrong("column", shapes("(d, n), (d, 1)"), "bias-shape-column"),
        wrong("no comma", shapes("(d, n), (d)"), "tuple-without-comma"),
        wrong("short", shapes("(d, n), (d,)", "zip(widths, widths[1:-1])"), "last-layer-missed"),
        wrong("wraps round", shapes("(d, n), (d,)", "zip(widths[-1:] + widths, widths)")),
        wrong("by dict", shapes("(d, n), (d,)", "dict(zip(widths, widths[1:])).items()")),
        wrong("weights only", shapes("d, n")),
        wrong(
            "fwdlib",
            """
            def layer_shapes(widths):
                return [(k.W.shape, k.b.shape) for k in fw.Network.random(widths).layers]
            """,
            "borrowed",
        ),
        wrong("(in, out), and no comma", shapes("(n, d), (d)"), "shape-in-out"),
        wrong("b first", shapes("(d,), (d, n)")),
        wrong(
            "two layers at least",
            shapes("(d, n), (d,)", "zip(widths, widths[1:] * (len(widths) > 2))"),
        ),
    ],
    "widths_from_shapes": [
        right("from the columns", widths("tuple(n for _, n in shapes) + (shapes[-1][0],)")),
        right("array", widths("np.r_[shapes[0][1], np.array(shapes)[:, 0]]")),
        wrong("rows", widths("[d for d, _ in shapes]"), "input-width-missing"),
        wrong("columns", widths("[n for _, n in shapes]"), "output-width-missing"),
        wrong("in, out", widths("[shapes[0][0]] + [n for _, n in shapes]"), "shape-in-out"),
        wrong("unique", widths("list(dict.fromkeys(d for s in shapes for d in s[::-1]))")),
        wrong("two layers", widths("[shapes[0][1], shapes[0][0], shapes[-1][0]]")),
        wrong("example", widths("[2, 5, 3]"), "constant"),
        wrong(
            "fwdlib",
            widths("fw.Network(fw.Dense(np.ones(s), np.ones(s[0])) for s in shapes).widths"),
            "borrowed",
        ),
        wrong(
            "needs a second layer",
            widths("[shapes[0][1], shapes[1][1]] + [d for d, _ in shapes[1:]]"),
        ),
    ],
    "read_diagram": [
        right("array", reading(matrix="np.array([[8, -12, 4], [-6, 15, -2]]) / 10")),
        right("tuples", reading("np.float32(-0.9)", "((0.8, -1.2, 0.4), (-0.6, 1.5, -0.2))")),
        wrong("from 2 to 1", reading("0.7"), "indices-swapped", ["matrix"]),
        wrong("layer 1", reading("-0.6"), "wrong-layer", ["matrix"]),
        wrong("sign lost", reading("0.9"), None, ["matrix"]),
        wrong(
            "transposed",
            reading(matrix="[[0.8, -0.6], [-1.2, 1.5], [0.4, -0.2]]"),
            "transposed-weights",
            ["entry"],
        ),
        wrong("slip", reading(matrix="[[0.8, -1.2, 0.4], [-0.6, 1.5, 0.2]]"), None, ["entry"]),
        wrong("flat", reading(matrix="[0.8, -1.2, 0.4, -0.6, 1.5, -0.2]"), None, ["entry"]),
        wrong("fwdlib", reading("fw.Dense([[-0.9]], [0]).W[0, 0]"), "borrowed"),
        right("float32", reading(matrix="np.float32([[0.8, -1.2, 0.4], [-0.6, 1.5, -0.2]])")),
        wrong(
            "numbered from the bottom",
            reading("0.7", "[[-0.2, 1.5, -0.6], [0.4, -1.2, 0.8]]"),
            "indices-swapped",
        ),
        wrong("example", reading("0.5", "[[1, 2], [3, 4]]"), "format-example"),
    ],
    "routing_weights": [
        right("rows of the identity", routing("np.eye(d0)[sources]")),
        right("booleans", routing("np.array(sources)[:, None] == np.arange(d0)")),
        right("lists", routing("[[int(j == s) for j in range(d0)] for s in sources]")),
        wrong("columns", routing("np.eye(d0)[:, sources]"), "transposed-weights"),
        wrong("counts from 1", routing("np.eye(d0)[np.array(sources) - 1]")),
        wrong("ignores d0", routing("np.eye(max(sources) + 1)[sources]")),
        wrong("sorted", routing("np.eye(d0)[sorted(sources)]")),
        wrong(
            "right for the example's input only",
            routing("np.outer(np.array(sources) + 1, np.eye(d0)[0])"),
        ),
        wrong(
            "goes through the inputs",
            """
            def routing_weights(sources, d0):
                W = np.zeros((len(sources), d0))
                for j in sources:
                    W[sources.index(j), j] = 1
                return W
            """,
            "repeated-source-lost",
        ),
        wrong("five inputs at most", routing("np.eye(d0)[np.remainder(sources, 5)]")),
        wrong(
            "one row, repeated",
            """
            def routing_weights(sources, d0):
                W = [[0] * d0] * len(sources)
                for i, source in enumerate(sources):
                    W[i][source] = 1
                return W
            """,
            "rows-shared",
        ),
        right("float32", routing("np.eye(d0, dtype=np.float32)[sources]")),
        right("an epsilon", routing("np.eye(d0)[sources] / (1 + 1e-8)")),
        wrong(
            "shares an input out",
            routing("np.eye(d0)[sources] / [[sources.count(s)] for s in sources]"),
        ),
        wrong("one unit for each input used", routing("np.eye(d0)[sorted(set(sources))]")),
    ],
    "count_parameters": [
        right("in + 1", counting("(n + 1) * d")),
        right("sizes of arrays", counting("np.ones((d, n)).size + np.ones(d).sum()")),
        right("dot", "count_parameters = lambda d: np.dot(np.add(d[:-1], 1), d[1:])"),
        right(
            "recursion",
            """
            def count_parameters(d):
                return (d[0] + 1) * d[1] + count_parameters(d[1:]) if d[1:] else 0
            """,
        ),
        wrong("weights", counting("n * d"), "biases-not-counted"),
        wrong("bias per input", counting("n * d + n"), "bias-per-input"),
        wrong("bias per layer", counting("n * d + 1"), "bias-per-layer"),
        wrong("input has biases", counting("n * d", extra=" + sum(widths)"), "input-as-layer"),
        wrong("short", counting("n * d + d", "zip(widths, widths[1:-1])"), "last-layer-missed"),
        wrong("last", counting("n * d + d", "[widths[-2:]]"), "total-overwritten"),
        wrong("first", counting("n * d + d", "[widths[:2]]"), "first-layer-only"),
        wrong("hidden biases only", counting("n * d", extra=" + sum(widths[1:-1])")),
        wrong("wraps round", counting("n * d + d", "zip(widths[-1:] + widths, widths)")),
        wrong("by index", counting("widths[widths.index(d, 1) - 1] * d + d")),
        wrong("example", "def count_parameters(widths):\n    return 26", "constant"),
        wrong(
            "pops",
            """
            def count_parameters(widths):
                total = 0
                while len(widths) > 1:
                    total += widths.pop() * (widths[-1] + 1)
                return total
            """,
            "changed-argument",
        ),
        wrong("fwdlib", "count_parameters = lambda d: fw.cost(d).parameters", "borrowed"),
        wrong(
            "product", "count_parameters = lambda d: np.prod(d) + sum(d[1:])", "widths-multiplied"
        ),
    ],
    "summarise": [
        right("subtracts", summary("len(widths[1:])", "sum(widths) - widths[0] - widths[-1]")),
        right("NumPy", summary(hidden="np.sum(widths[1:-1])", biases="np.sum(widths[1:])")),
        wrong("input counted", summary("len(widths)"), "input-as-layer", ["hidden", "biases"]),
        wrong(
            "hidden layers", summary("len(widths) - 2"), "last-layer-missed", ["hidden", "biases"]
        ),
        wrong(
            "hidden biases",
            summary(biases="sum(widths[1:-1])"),
            "last-layer-missed",
            ["layers", "hidden"],
        ),
        wrong(
            "output is hidden",
            summary(hidden="sum(widths[1:])"),
            "counts-output-layer",
            ["layers", "biases"],
        ),
        wrong(
            "input is hidden",
            summary(hidden="sum(widths[:-1])"),
            "input-as-layer",
            ["layers", "biases"],
        ),
        wrong("one hidden layer", summary(hidden="widths[1]"), None, ["layers", "biases"]),
        wrong(
            "times m",
            summary(biases="m * sum(widths[1:])"),
            "parameters-times-m",
            ["layers", "hidden"],
        ),
        wrong(
            "biases as given",
            summary(biases="m * sum(widths)"),
            "parameters-times-m",
            ["layers", "hidden"],
        ),
        wrong(
            "input has biases",
            summary(biases="sum(widths)"),
            "input-as-layer",
            ["layers", "hidden"],
        ),
        wrong("fwdlib", summary("len(fw.Network.random(widths).layers)"), "borrowed"),
    ],
    "first_misfit": [
        right("whole shapes", misfit("(W, b) != ((b[0], d), W[:1])")),
        right(
            "next",
            """
            def first_misfit(d0, shapes):
                given = [d0] + [W[0] for W, _ in shapes]
                fits = np.array([W[1] == d and b == W[:1] for (W, b), d in zip(shapes, given)])
                return 0 if fits.all() else fits.argmin() + 1
            """,
        ),
        wrong("from 0", misfit(start=0), "counts-from-zero"),
        wrong("last", misfit(found="last = l"), "last-misfit"),
        wrong("no d0", misfit(first="shapes[0][0][1]"), "input-not-checked", ["biases"]),
        wrong("no biases", misfit("W[1] != d"), "bias-not-checked", ["weights"]),
        wrong("b[0]", misfit("W[1] != d or b[0] != W[0]"), "bias-axes-not-checked", ["weights"]),
        wrong("size of b", misfit("W[1] != d or np.prod(b) != W[0]"), None, ["weights"]),
        wrong("b broadcasts", misfit("W[1] != d or b not in (W[:1], (1,))"), None, ["weights"]),
        wrong("either axis", misfit("d not in W or b != W[:1]"), None, ["biases"]),
        wrong("always d0", misfit(step="d0"), "width-not-updated"),
        wrong("and", misfit("W[1] != d and b != W[:1]"), "constant"),
        wrong("no last return", misfit().replace("return last", ""), "no-return"),
        wrong(
            "fwdlib",
            """
            def first_misfit(d0, shapes):
                for l in range(1, len(shapes) + 1):
                    try:
                        layers = [fw.Dense(np.ones(W), np.ones(b)) for W, b in shapes[:l]]
                        fw.Network(layers)(np.ones(d0))
                    except ValueError:
                        return l
                return 0
            """,
            "borrowed",
        ),
        wrong("index", misfit(found="return shapes.index((W, b)) + 1"), keeps=["biases"]),
        wrong(
            "every b before any W",
            """
            def first_misfit(d0, shapes):
                given = [d0] + [W[0] for W, _ in shapes]
                found = [l for l, (W, b) in enumerate(shapes, 1) if b != W[:1]]
                found += [l for l, (W, _) in enumerate(shapes, 1) if W[1] != given[l - 1]]
                return found[0] if found else 0
            """,
            "one-kind-of-misfit-first",
            ["weights"],
        ),
        wrong(
            "every W before any b",
            misfit("W[1] != d").replace(
                "return last",
                "return ([l for l, (W, b) in enumerate(shapes, 1) if b != W[:1]] + [0])[0]",
            ),
            "one-kind-of-misfit-first",
            ["weights"],
        ),
    ],
    "missing_width": [
        right("search", search()),
        right("algebra", solving("(d[gap - 1] + 1 if gap else 0) + sum(d[gap + 1 : gap + 2])")),
        wrong("fills the list", search(trial="widths"), "changed-argument"),
        wrong("stops at 50", search(tried="range(1, 51)")),
        wrong("stops at 99", search(tried="range(1, 100)")),
        wrong("starts at 2", search(tried="range(2, 101)")),
        wrong("hidden only", solving("d[gap - 1] + 1 + d[gap + 1]"), None, ["hidden"]),
        wrong(
            "a bias at any gap",
            solving("1 + sum(d[max(gap - 1, 0) : gap + 2])"),
            "input-as-layer",
            ["hidden"],
        ),
        wrong("one side", solving("d[gap - 1] + 1"), "one-side-only"),
        wrong(
            "no bias", solving("sum(d[max(gap - 1, 0) : gap + 2])", bias=0), "biases-not-counted"
        ),
    ],
    "exact_widths": [
        right("another pair", design("(5, 10, 3, 2)")),
        right("deep and thin", design("np.array([5, 2] + [1] * 42 + [2])")),
        right(
            "search",
            """
            def exact_widths():
                tries = ([5, i, j, 2] for i in range(1, 12) for j in range(1, 12))
                return next(d for d in tries if fw.cost(d).parameters == 101)
            """,
        ),
        wrong("example", design("[5, 4, 2]"), "format-example"),
        wrong("hidden widths alone", design("[6, 7]")),
        wrong("a fraction", design("[5, 12.375, 2]"), "one-hidden-layer"),
        wrong("an empty layer", design("[5, 10, 0, 13, 2]")),
        wrong("negative", design("[5, -12, -19, 2]")),
        wrong("weights alone", design("[5, 1, 32, 2]"), "biases-not-counted"),
        wrong("input has biases", design("[5, 4, 10, 2]"), "input-as-layer"),
        wrong("101 parameters, but 4 inputs", design("[4, 3, 14, 2]")),
        wrong("101 parameters, but 1 output", design("[5, 2, 22, 1]")),
        wrong("rounded", design("[5, 12, 2]"), "one-hidden-layer"),
    ],
}
