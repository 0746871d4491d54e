from fwdcourse.banks import function, right, wrong

SCORES = "Q @ K.T / np.sqrt(Q.shape[1])"
TRIANGLE = "np.tri(len(Q))"

embed = function("embed_tokens(ids, E, E_pos)")
mlp = function("token_mlp(A, W1, b1, W2, b2)")
shares = function("causal_shares(Q, K)")
heads = function("many_heads(Q, K, V, heads, shares)")
stack = function("stack_logits(A, E, blocks, final_norm)")
write = function("write_on(ids, n, window, model)")
look = function("look_back(m, gap)")
peek = function("peeking_rows(A, f)")
differ = function("first_difference(ours, theirs)")


def masked(scores=SCORES, hidden="-np.inf", allowed=TRIANGLE):
    return shares(f"fw.softmax(np.where({allowed}, {scores}, {hidden}))")


def by_hand(shift):
    return shares(
        f"Z = {SCORES}",
        f"exps = np.tril(np.exp(Z - {shift}))",
        "exps / exps.sum(1, keepdims=True)",
    )


def sliced(columns="h * n : (h + 1) * n", result="shares(Q[:, c], K[:, c]) @ V[:, c]"):
    return heads(
        "n = Q.shape[1] // heads",
        f"np.hstack([{result} for c in [np.s_[{columns}] for h in range(heads)]])",
    )


def stacked(step="A = A + attend(A); A = A + mlp(A)", end="final_norm(A) @ E.T", of="blocks"):
    return stack(f"for attend, mlp in {of}:", f"    {step}", end)


def written(read="text[-window:]", row=-1, start="list(ids)", end="text"):
    step = f"    text.append(np.argmax(model({read})[{row}]))"
    return write(f"text = {start}", "for _ in range(n):", step, end)


def pointing(size=100, target="max(t - gap, 0)", pair="Q, np.eye(m)"):
    return look(f"Q = {size} * np.eye(m)[[{target} for t in range(m)]]", pair)


def nudged(rows="position > t", moved="abs(gap).max() > 1e-6", of="len(A)"):
    return peek(
        "position = np.arange(len(A))[:, None]",
        f"gaps = [(f(A + ({rows})) - f(A))[t] for t in range({of})]",
        f"[t for t, gap in enumerate(gaps) if {moved}]",
    )


def compared(
    differs="not abs(a - b).max() <= 1e-3 * abs(b).max()",
    shapes="a.shape != b.shape or ",
    names="[name for name in theirs if name in ours]",
):
    return differ(
        f"for name in {names}:",
        "    a, b = ours[name], theirs[name]",
        f"    if {shapes}{differs}:",
        "        return name",
        "None",
    )


def port(width="d // heads", transpose="", stream="A", norm="ln_2", g="gelu", end="s"):
    return f"""
    def ported_block(A, w, heads):
        (m, d), s = A.shape, dict(ln_1=normalised(A, w, "ln_1"))
        s["attn.c_attn"] = s["ln_1"] @ w["attn.c_attn.weight"] + w["attn.c_attn.bias"]
        Q, K, V = s["attn.c_attn"].reshape(m, 3, heads, -1).transpose(1, 2, 0, 3)
        P = fw.softmax(Q @ K.swapaxes(1, 2) / np.sqrt({width}) - 1e9 * (1 - np.tri(m)))
        s["heads"] = np.hstack(P @ V)
        s["attn.c_proj"] = s["heads"] @ w["attn.c_proj.weight"]{transpose} + w["attn.c_proj.bias"]
        s["middle"] = {stream} + s["attn.c_proj"]
        s["ln_2"] = normalised(s["middle"], w, "{norm}")
        s["mlp.c_fc"] = s["ln_2"] @ w["mlp.c_fc.weight"] + w["mlp.c_fc.bias"]
        s["mlp.c_proj"] = {g}(s["mlp.c_fc"]) @ w["mlp.c_proj.weight"] + w["mlp.c_proj.bias"]
        s["output"] = s["middle"] + s["mlp.c_proj"]
        return {end}
    """


ANSWERS = {
    "embed_tokens": [
        right("one-hot", embed("np.eye(len(E))[ids] @ E + np.eye(len(ids), len(E_pos)) @ E_pos")),
        right("lists", embed("[list(E[i] + p) for i, p in zip(ids, E_pos)]")),
        wrong("tokens only", embed("E[ids]"), "no-positions"),
        wrong("ids twice", embed("(E + E_pos)[ids]"), "position-by-id"),
        wrong("whole table", embed("E[ids] + E_pos"), "every-position"),
        wrong("last positions", embed("E[ids] + E_pos[-len(ids) :]")),
        wrong(
            "first occurrence",
            embed("E[ids] + E_pos[[ids.index(i) for i in ids]]"),
            "position-of-first-occurrence",
        ),
    ],
    "token_mlp": [
        right("by token", mlp("[W2.T @ gelu(W1.T @ a + b1) + b2 for a in A]")),
        right("float32", mlp("np.float32(gelu(np.float32(A.dot(W1) + b1)).dot(W2) + b2)")),
        wrong("habit", mlp("gelu(A @ W1.T + b1) @ W2.T + b2"), "gpt2-weights-transposed"),
        wrong("ReLU", mlp("np.maximum(A @ W1 + b1, 0) @ W2 + b2"), "not-gelu"),
        wrong("affine", mlp("(A @ W1 + b1) @ W2 + b2"), "not-gelu"),
        wrong("twice", mlp("gelu(gelu(A @ W1 + b1) @ W2 + b2)"), "gelu-on-output"),
        wrong("no biases", mlp("gelu(A @ W1) @ W2"), "no-bias"),
        wrong("with the residual", mlp("A + gelu(A @ W1 + b1) @ W2 + b2"), "residual-in-branch"),
        wrong("late bias", mlp("(gelu(A @ W1) + b1) @ W2 + b2"), "bias-after-activation"),
    ],
    "causal_shares": [
        right("a large finite mask", masked(hidden="-1e9")),
        right("float32", masked(f"np.float32({SCORES})")),
        right(
            "row by row",
            shares(
                f"Z, P = {SCORES}, np.zeros((len(Q), len(Q)))",
                "for t in range(len(Q)):",
                "    P[t, : t + 1] = fw.softmax(Z[t, : t + 1])",
                "P",
            ),
        ),
        wrong("no mask", shares(f"fw.softmax({SCORES})"), "no-mask"),
        wrong(
            "a small mask",
            shares(f"fw.softmax({SCORES} - 1e4 * (1 - {TRIANGLE}))"),
            "later-token-has-a-share",
            ["ordinary"],
        ),
        wrong("zeros", masked(hidden="0"), "masked-with-zero"),
        wrong("late", shares(f"fw.softmax({SCORES}) * {TRIANGLE}"), "masked-after-softmax"),
        wrong("unscaled", masked("Q @ K.T"), "scores-wrongly-scaled"),
        wrong("no root", masked("Q @ K.T / Q.shape[1]"), "scores-wrongly-scaled"),
        wrong("swapped", masked(f"({SCORES}).T"), "queries-and-keys-swapped"),
        wrong("no shift", by_hand("0"), "attention-overflows", ["ordinary"]),
        wrong("early shift", by_hand("Z.max(1)[:, None]"), "attention-overflows", ["ordinary"]),
        wrong(
            "times infinity",
            shares(f"fw.softmax({SCORES} - np.inf * (1 - {TRIANGLE}))"),
            "mask-gives-nan",
        ),
        wrong("a mild mask", masked(hidden="-1000"), "later-token-has-a-share", keeps=["ordinary"]),
        wrong("the other triangle", masked(allowed=f"{TRIANGLE}.T"), "later-token-has-a-share"),
    ],
    "many_heads": [
        right("slices", sliced()),
        right(
            "reshape",
            heads(
                "q, k, v = (M.reshape(len(M), heads, -1).swapaxes(0, 1) for M in (Q, K, V))",
                "np.einsum('hts,hsd->thd', list(map(shares, q, k)), v).reshape(V.shape)",
            ),
        ),
        wrong("one head", heads("shares(Q, K) @ V"), "heads-not-split"),
        wrong("heads as the width", sliced("h * heads : (h + 1) * heads"), "heads-as-width"),
        wrong("starts at h", sliced("h : h + n"), "pieces-misplaced"),
        wrong("never moves on", sliced(":n"), "pieces-misplaced"),
        wrong("dealt", sliced("h::heads"), "heads-interleaved"),
        wrong(
            "swapped",
            sliced(result="shares(K[:, c], Q[:, c]) @ V[:, c]"),
            "queries-and-keys-swapped",
        ),
        wrong("transposed shares", sliced(result="shares(Q[:, c], K[:, c]).T @ V[:, c]")),
        wrong(
            "reshaped",
            heads(
                "q, k, v = (M.reshape(heads, len(M), -1) for M in (Q, K, V))",
                "np.hstack(np.array([*map(shares, q, k)]) @ v)",
            ),
            "heads-by-reshape",
        ),
    ],
    "stack_logits": [
        right("a copy", stacked("A = A.copy(); A += attend(A); A += mlp(A)")),
        right(
            "one list of branches",
            stack("for f in sum(blocks, ()):", "    A = f(A) + A", "(E @ final_norm(A).T).T"),
        ),
        wrong("no residuals", stacked("A = mlp(attend(A))"), "branch-replaces-stream"),
        wrong("parallel", stacked("A = A + attend(A) + mlp(A)"), "branches-side-by-side"),
        wrong("no last norm", stacked(end="A @ E.T"), "no-final-norm"),
        wrong("in place", stacked("A += attend(A); A += mlp(A)"), "changed-argument"),
        wrong(
            "probabilities",
            stacked(end="fw.softmax(final_norm(A) @ E.T)"),
            "probabilities-for-logits",
        ),
        wrong("first block only", stacked(of="blocks[:1]")),
    ],
    "write_on": [
        right("arrays", written("np.array(text)[-window:]", end="np.array(text)")),
        right(
            "recursive",
            write(
                "if n == 0:",
                "    return ids",
                "write_on([*ids, model(ids[-window:]).argmax(1)[-1]], n - 1, window, model)",
            ),
        ),
        wrong("first row", written(row=0), "logits-of-first-token"),
        wrong("all rows", written(row=":"), "argmax-of-all-rows"),
        wrong("no window", written("text"), "past-the-window", ["short"]),
        wrong("oldest", written("text[:window]"), "window-at-start", ["short"]),
        wrong("prompt only", written("ids[-window:]"), "tokens-not-fed-back"),
        wrong("appends to the prompt", written(start="ids"), "changed-argument"),
        wrong("new ids only", written(end="text[len(ids) :]"), "text-start-lost"),
        wrong(
            "returns the window", written(end="text[-window:]"), "text-start-lost", keeps=["short"]
        ),
    ],
    "look_back": [
        right("just enough", pointing("np.sqrt(m) * np.log(100 * m)")),
        right(
            "a parabola",
            look(
                "t = np.arange(m)",
                "100 * np.eye(m), -((t[:, None] - (t - gap)) ** 2)",
            ),
        ),
        wrong("unit queries", pointing(1), "scores-too-close"),
        wrong("enough for short texts", pointing(30), "scores-too-close"),
        wrong("itself", pointing(target="t"), "query-matches-own-key"),
        wrong(
            "forgets the start", look("100 * np.eye(m, k=-gap), np.eye(m)"), "early-tokens-unguided"
        ),
        wrong("swapped", pointing(pair="np.eye(m), Q")),
        wrong("always one back", pointing(target="max(t - 1, 0)")),
    ],
    "peeking_rows": [
        right("all later rows", nudged(moved="np.linalg.norm(gap) > 1e-4")),
        right(
            "one row at a time",
            peek(
                "moves = [abs(f(A + e[:, None]) - f(A)).max(1) for e in np.eye(len(A))]",
                "np.flatnonzero(np.tril(moves, -1).max(0) > 1e-3)",
            ),
        ),
        wrong("next only", nudged("position == t + 1"), "tests-next-token-only"),
        wrong(
            "last only",
            nudged("position == len(A) - 1", of="len(A) - 1"),
            "tests-last-token-only",
        ),
        wrong("own row too", nudged("position >= t"), "changes-own-token"),
        wrong(
            "own row, but not the last",
            nudged("position >= t", of="len(A) - 1"),
            "changes-own-token",
        ),
        wrong("exact", nudged(moved="gap.any()"), "rounding-taken-for-peeking"),
        wrong("no abs", nudged(moved="gap.max() > 1e-6"), "one-sided-difference"),
        wrong("coarse", nudged(moved="abs(gap).max() > 0.5")),
        wrong(
            "the rows read",
            peek(
                "moves = [abs(f(A + e[:, None]) - f(A)).max(1) for e in np.eye(len(A))]",
                "np.flatnonzero(np.tril(moves, -1).max(1) > 1e-3)",
            ),
            "peeked-at-for-peeking",
        ),
    ],
    "first_difference": [
        right("allclose", compared("not np.allclose(a, b, 0, abs(b).max() / 1000)")),
        right("isnan", compared("np.isnan(a).any() or (abs(a - b) / abs(b).max() > 1e-3).any()")),
        wrong("our order", compared(names="ours"), "later-difference"),
        wrong("exact", compared("(a != b).any()"), "rounding-taken-for-bug"),
        wrong(
            "no abs in the limit",
            compared("not abs(a - b).max() <= 1e-3 * b.max()"),
            "rounding-taken-for-bug",
        ),
        wrong(
            "no abs",
            compared("not (a - b).max() <= 1e-3 * abs(b).max()"),
            "one-sided-difference",
            ["awkward"],
        ),
        wrong(
            "greater than",
            compared("abs(a - b).max() > 1e-3 * abs(b).max()"),
            "nan-taken-for-agreement",
            ["numbers"],
        ),
        wrong("any shape", compared(shapes=""), "shapes-not-compared", ["numbers"]),
        *(
            wrong(
                label,
                compared(test, "a is None or a.shape != b.shape or ", "theirs").replace(
                    "ours[name]", "ours.get(name)"
                ),
                "layer-not-recorded",
                ["numbers"],
            )
            for label, test in {
                "missing differs": "not abs(a - b).max() <= 1e-3 * abs(b).max()",
                "missing differs, and NaN passes": "abs(a - b).max() > 1e-3 * abs(b).max()",
            }.items()
        ),
        wrong("positions for names", compared(names="range(len(ours))")),
        wrong("every name", compared(names="theirs"), "layer-not-recorded", ["numbers"]),
        wrong(
            "a fixed limit",
            compared("not abs(a - b).max() <= 0.01"),
            "rounding-taken-for-bug",
            keeps=["awkward"],
        ),
    ],
    "ported_block": [
        right("all heads at once", port()),
        right("extra steps", port(end="dict(shares=P, **s)")),
        wrong("whole width", port(width="d"), "port-scale"),
        wrong("square layer", port(transpose=".T"), "port-square-layer"),
        wrong("residual", port(stream='s["ln_1"]'), "port-residual", ["attention"]),
        wrong("first norm twice", port(norm="ln_1"), "port-norm", ["attention"]),
        wrong("ReLU", port(g="fw.relu"), keeps=["attention"]),
        wrong("number of heads", port(width="heads"), "port-scale"),
        wrong("output only", port(end='s["output"]')),
    ],
}
