from fwdcourse.banks import function, right, wrong

PAIRS = "zip(widths, widths[1:])"
WEIGHTS = f"sum(i * o for i, o in {PAIRS})"
WIDEST = f"max(i + o for i, o in {PAIRS})"

work = function("multiply_adds(widths, m)")
memory = function("activation_bytes(widths, m, size, training)")
by_hand = function("blocks_by_hand()")
bottleneck = function("bottleneck_width(inputs, outputs, factor)")
largest = function("largest_batch(widths, size, memory, training)")
pocket = function("pocket_widths()")
machine = function("machine_from_runs(runs)")
break_even = function("break_even_batch(widths, size, peak, bandwidth)")


def keeping(training="sum(widths)", inference=WIDEST, scale="size * m"):
    return memory(f"{scale} * ({training} if training else {inference})")


def intensity(flops="2 * m * i * o", numbers="(i + 1) * o + m * (i + o)", result="F / N / size"):
    return function("intensity(widths, m, size)")(
        f"F = sum({flops} for i, o in {PAIRS})", f"N = sum({numbers} for i, o in {PAIRS})", result
    )


def fitting(result, size="size", mode="training"):
    return largest(
        f"one = fw.cost(widths, 1, {size})",
        "fixed = one.parameter_bytes",
        f"each = one.training_bytes if {mode} else one.inference_bytes",
        result,
    )


def seconds(flops="2 * m * i * o", numbers="i * o + o + m * (i + o)", result="T.max(1).sum()"):
    times = f"[({flops}) / peak, size * ({numbers}) / bandwidth]"
    return function("pass_seconds(widths, m, size, peak, bandwidth)")(
        f"T = np.array([{times} for i, o in {PAIRS}])", result
    )


def from_table(result):
    return machine("table = np.array(runs)", "speeds = table[:, :2] / table[:, 2:]", result)


def solving(result="np.ceil(m) if m > 0 else None", flops="flops"):
    return break_even(
        "one = fw.cost(widths, 1, size)",
        "P = one.parameter_bytes",
        f"m = P / (one.{flops} * bandwidth / peak - (one.bytes_moved - P))",
        result,
    )


ANSWERS = {
    "multiply_adds": [
        right("dot", work("np.dot(widths[:-1], widths[1:]) * m")),
        right("32-bit integers", work("np.int32(widths[:-1]) @ np.int32(widths[1:]) * 2 * m // 2")),
        right("float", work(f"2.0 * m * {WEIGHTS} / 2")),
        right(
            "recursion",
            work("widths[1:] and m * widths[0] * widths[1] + multiply_adds(widths[1:], m) or 0"),
        ),
        wrong("flops", work(f"2 * m * {WEIGHTS}"), "flops-for-multiply-adds"),
        wrong("parameters", work(f"m * ({WEIGHTS} + sum(widths[1:]))"), "biases-as-multiply-adds"),
        wrong("one example", work(WEIGHTS), "batch-ignored"),
        wrong("product", work("m * int(np.prod(widths))"), "widths-multiplied"),
        wrong("last", work("m * widths[-2] * widths[-1]"), "total-overwritten"),
        wrong("first", work("m * widths[0] * widths[1]"), "first-layer-only"),
        wrong("short", work("m * np.dot(widths[:-2], widths[1:-1])"), "last-layer-missed"),
        wrong("by input width", work(f"m * sum(i * o for i, o in set({PAIRS}))")),
        wrong("float32", work(f"np.float32(m * {WEIGHTS})")),
        wrong("fwdlib", work("fw.cost(widths, m).multiply_adds"), "borrowed"),
    ],
    "activation_bytes": [
        right("convolve", keeping(inference="np.convolve(widths, [1, 1]).max()")),
        right("32-bit integers", keeping(scale="np.int32(size) * m")),
        right("arrays", keeping("np.sum(widths)", "np.add(widths[1:], widths[:-1]).max()")),
        wrong("numbers", keeping(scale="m"), "numbers-for-bytes"),
        wrong("one example", keeping(scale="size"), "batch-ignored"),
        wrong("always float32", keeping(scale="4 * m")),
        wrong("no input", keeping("sum(widths[1:])"), "input-not-stored", ["inference"]),
        wrong("z too", keeping("2 * sum(widths) - widths[0]"), "z-stored-too", ["inference"]),
        wrong("all", keeping(inference="sum(widths)"), "training-for-inference", ["training"]),
        wrong("widest", keeping(inference="max(widths)"), "widest-layer-alone", ["training"]),
        wrong(
            "two widest",
            keeping(inference="sum(sorted(widths)[-2:])"),
            "widest-not-adjacent",
            ["training"],
        ),
        wrong("first pair", keeping(inference="sum(widths[:2])"), keeps=["training"]),
        wrong(
            "largest product",
            keeping(inference=f"sum(max({PAIRS}, key=np.prod))"),
            keeps=["training"],
        ),
        wrong(
            "around the widest",
            keeping(inference=f"max(i + o for i, o in {PAIRS} if max(widths) in (i, o))"),
            "pair-by-one-width",
            keeps=["training"],
        ),
        wrong(
            "parameters too",
            keeping() + f" + size * ({WEIGHTS} + sum(widths[1:]))",
            "parameters-as-activations",
        ),
        wrong("fwdlib", keeping(scale="fw.cost([1, 1], m, size).training_bytes // 2"), "borrowed"),
    ],
    "intensity": [
        right("for one example", intensity("2 * i * o", "(i + 1) * o / m + i + o")),
        right("32-bit integers", intensity("np.int32(2) * m * i * o")),
        right("float32", intensity(result="np.float32(F) / np.float32(N * size)")),
        right("epsilon", intensity(result="F / (N * size + 1e-8)")),
        right("NumPy", intensity(result="np.divide(F, np.multiply(N, size))")),
        wrong("multiply-adds", intensity("m * i * o"), "flops-for-multiply-adds"),
        wrong("inverted", intensity(result="N * size / F"), "intensity-inverted"),
        wrong("numbers", intensity(result="F / N"), "numbers-for-bytes"),
        wrong("no reuse", intensity(numbers="m * (i * o + i + 2 * o)"), "parameters-times-m"),
        wrong("no biases", intensity(numbers="i * o + m * (i + o)"), "biases-not-counted"),
        wrong(
            "each a once",
            intensity(numbers="(i + 1 + m) * o", result="F / (N + m * widths[0]) / size"),
            "hidden-moved-once",
        ),
        wrong("floor", intensity(result="F // (N * size)")),
        wrong("fwdlib", intensity(result="fw.cost(widths, m, size).intensity"), "borrowed"),
        wrong(
            "layer by layer",
            intensity("2 * m * i * o / ((i + 1) * o + m * (i + o))", "1"),
            "intensities-averaged",
        ),
    ],
    "blocks_by_hand": [
        right("products", by_hand("6 * 2 * (501 * 2000 + 2001 * 500), 6 * 100 * 2 * 2 * 10**6")),
        right("floats", by_hand("np.array([24.03e6, 2.4e9])")),
        wrong("no biases", by_hand("24e6, 2.4e9"), "biases-not-counted", ["flops"]),
        wrong("numbers", by_hand("12_015_000, 2.4e9"), "numbers-for-bytes", ["flops"]),
        wrong("for each token", by_hand("2_403_000_000, 2.4e9"), "parameters-times-m", ["flops"]),
        wrong("multiply-adds", by_hand("24.03e6, 1.2e9"), "flops-for-multiply-adds", ["bytes"]),
        wrong("one token", by_hand("24.03e6, 24e6"), "batch-ignored", ["bytes"]),
        wrong("biases", by_hand("24.03e6, 2.403e9"), "biases-as-multiply-adds", ["bytes"]),
        wrong("one block", by_hand("4_005_000, 4e8"), "one-block-only"),
        wrong(
            "fwdlib", by_hand("6 * fw.cost([500, 2000, 500], 1, 2).parameter_bytes, 0"), "borrowed"
        ),
        wrong("example", by_hand("1_000, 3 * 4_000"), "format-example"),
        wrong("2000 biases twice", by_hand("24_048_000, 2.4e9"), "biases-miscounted", ["flops"]),
    ],
    "bottleneck_width": [
        right("floats", bottleneck("np.floor(inputs * outputs / factor / (inputs + outputs))")),
        right(
            "counting",
            bottleneck(
                "costs = factor * np.arange(1, inputs) * (inputs + outputs)",
                "np.sum(costs <= fw.cost([inputs, outputs]).multiply_adds)",
            ),
        ),
        wrong(
            "fraction",
            bottleneck("inputs * outputs / (factor * (inputs + outputs))"),
            "fraction-of-a-whole",
        ),
        wrong(
            "nearest",
            bottleneck("round(inputs * outputs / (factor * (inputs + outputs)))"),
            "rounds-past-the-budget",
        ),
        wrong(
            "strict",
            bottleneck("(inputs * outputs - 1) // (factor * (inputs + outputs))"),
            "exact-fit-refused",
        ),
        wrong("first layer", bottleneck("outputs // factor"), "one-new-layer-only"),
        wrong(
            "at least 1",
            bottleneck("max(1, inputs * outputs // (factor * (inputs + outputs)))"),
            "rounds-past-the-budget",
        ),
        wrong("no factor", bottleneck("inputs * outputs // (inputs + outputs)")),
        wrong("as if square", bottleneck("inputs // (2 * factor)")),
    ],
    "largest_batch": [
        right(
            "counts up", fitting("next(m for m in range(10**9) if fixed + (m + 1) * each > memory)")
        ),
        right("floats", fitting("np.floor((memory - fixed) / each).clip(0)")),
        wrong("fraction", fitting("max(0, (memory - fixed) / each)"), "fraction-of-a-whole"),
        wrong(
            "nearest", fitting("max(0, round((memory - fixed) / each))"), "rounds-past-the-budget"
        ),
        wrong("strict", fitting("max(0, (memory - fixed - 1) // each)"), "exact-fit-refused"),
        wrong("negative", fitting("(memory - fixed) // each"), "negative-count"),
        wrong("towards 0", fitting("int((memory - fixed) / each)"), "negative-count"),
        wrong("subtracts the wrong way", fitting("(fixed - memory) // each")),
        wrong("at least 1", fitting("max(1, (memory - fixed) // each)"), "rounds-past-the-budget"),
        wrong("no parameters", fitting("memory // each"), "parameters-take-no-room"),
        wrong("parameters each", fitting("memory // (fixed + each)"), "parameters-times-m"),
        wrong(
            "numbers", fitting("max(0, (memory - fixed) // each)", size="1"), "numbers-for-bytes"
        ),
        wrong(
            "always training",
            fitting("max(0, (memory - fixed) // each)", mode="True"),
            "training-for-inference",
            ["training"],
        ),
    ],
    "pocket_widths": [
        right("uneven", pocket("(64, 36, 51, 49, 51, 49, 51, 49, 51, 10)")),
        right("array", pocket("np.array([64, 36, 54, 46, 52, 48, 50, 50, 50, 10], float)")),
        wrong("one hidden layer", pocket("[64, 270, 10]"), "too-wide-for-memory", ["work"]),
        wrong("one over", pocket("[64, 37] + [50] * 7 + [10]"), "too-wide-for-memory", ["work"]),
        wrong("flops", pocket("[64, 135, 10]"), "flops-for-multiply-adds"),
        wrong("too little", pocket("[64, 36] * 4 + [64, 10]")),
        wrong("too much", pocket("[64, 271, 10]")),
        wrong("too deep", pocket("[64, 36] + [46] * 8 + [20, 10]")),
        wrong("other ends", pocket("[50] * 9")),
        wrong("negative", pocket("[64, -100, -290, 10]")),
        wrong("example", pocket("[64, 20, 10]"), "format-example"),
    ],
    "pass_seconds": [
        right("table", seconds()),
        right("float32", seconds(result="np.float32(T).max(1).sum()")),
        right("roofline", seconds(result="sum(c / min(1, c / t) for c, t in T)")),
        wrong("multiply-adds", seconds("m * i * o"), "flops-for-multiply-adds", ["memory"]),
        wrong(
            "no reuse",
            seconds(numbers="m * (i * o + i + 2 * o)"),
            "parameters-times-m",
            ["compute"],
        ),
        wrong(
            "no biases", seconds(numbers="i * o + m * (i + o)"), "biases-not-counted", ["compute"]
        ),
        wrong(
            "totals",
            seconds(result="T.sum(0).max()"),
            "one-roof-for-all-layers",
            ["compute", "memory"],
        ),
        wrong(
            "running totals",
            seconds(result="T.cumsum(0).max(1).sum()"),
            "earlier-layers-charged-again",
        ),
        wrong("shorter", seconds(result="T.min(1).sum()")),
        wrong("no overlap", seconds(result="T.sum()")),
        wrong("slowest layer", seconds(result="T.max()")),
        wrong("fwdlib", seconds("fw.cost([i, o], m).flops"), "borrowed"),
    ],
    "machine_from_runs": [
        right("table", from_table("speeds.max(0)")),
        right(
            "by intensity",
            from_table("speeds[np.argsort(table[:, 0] / table[:, 1])[[-1, 0]], [0, 1]]"),
        ),
        right("float32", from_table("np.float32(speeds).max(0)")),
        right("epsilon", from_table("(table[:, :2] / (table[:, 2:] + 1e-8)).max(0)")),
        wrong("mean", from_table("speeds.mean(0)"), "rates-averaged"),
        wrong("totals", from_table("table[:, :2].sum(0) / table[:, 2].sum()"), "rates-averaged"),
        wrong("slowest", from_table("speeds.min(0)"), "run-not-at-limit"),
        wrong("ends", from_table("speeds[0, 0], speeds[-1, 1]"), "run-not-at-limit"),
        wrong("largest", from_table("speeds[table[:, :2].argmax(0), [0, 1]]"), "run-not-at-limit"),
        wrong("one run", from_table("max(speeds.tolist())"), "run-not-at-limit", ["peak"]),
        wrong("swapped", from_table("speeds.max(0)[::-1]"), "limits-swapped"),
        wrong(
            "a fit",
            from_table("1 / np.linalg.lstsq(table[:, :2], table[:, 2])[0]"),
            "times-fitted-as-a-sum",
        ),
        wrong("no seconds", from_table("table[:, :2].max(0)")),
        wrong("first runs", from_table("speeds[:8].max(0)"), "run-not-at-limit", ["bandwidth"]),
    ],
    "break_even_batch": [
        right("floats", solving()),
        right(
            "bisection",
            break_even(
                "from bisect import bisect",
                "at = lambda m: fw.cost(widths, m, size).intensity",
                "m = bisect(range(2000), peak / bandwidth, key=at)",
                "m if m < 2000 else None",
            ),
        ),
        right("float32", solving().replace("bandwidth / peak", "np.float32(bandwidth / peak)")),
        wrong("nearest", solving("max(1, round(m)) if m > 0 else None"), "rounds-below-the-ridge"),
        wrong("-1 for never", solving("np.ceil(m) if m > 0 else -1"), keeps=["reached"]),
        wrong("down", solving("int(m) if m > 0 else None"), "rounds-below-the-ridge"),
        wrong("fraction", solving("m if m > 0 else None"), "fraction-of-a-whole"),
        wrong("always", solving("np.ceil(m)"), "intensity-has-a-ceiling", ["reached"]),
        wrong("multiply-adds", solving(flops="multiply_adds")),
        wrong(
            "gives up early", solving("np.ceil(m) if 0 < m < 1000 else None"), "gives-up-too-soon"
        ),
        wrong("starts at 2", solving("max(2, np.ceil(m)) if m > 0 else None"), keeps=["never"]),
        wrong("never", break_even("None"), "no-return"),
        wrong(
            "half the size",
            solving().replace("1, size", "1, 1").replace("* bandwidth", "* 2 * bandwidth / size"),
        ),
        wrong(
            "doubles",
            solving("2 ** np.ceil(np.log2(max(m, 1))) if m > 0 else None"),
            "tries-powers-of-two",
        ),
    ],
}
