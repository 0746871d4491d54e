"""Attention: one head, several heads, a head made by hand, and a test of causality."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Wrong,
    as_array,
    as_items,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array
from fwdlib.transformer import attention

NO_MASK = Mistake(
    "no-mask",
    "Lets tokens read later ones",
    "Your shares are spread over the whole text, so each token reads later ones too. If you do "
    "make a mask, check that the softmax is given the masked scores.",
    "attention",
)
MASKED_WITH_ZERO = Mistake(
    "masked-with-zero",
    "Masks the scores with zeros",
    "The later tokens still get a share, as if their scores were 0 and so their exponentials 1. "
    "Which score has an exponential of 0?",
    "attention",
)
MASKED_TOO_LATE = Mistake(
    "masked-after-softmax",
    "Masks after the softmax",
    "Your rows add up to less than 1, because the later tokens were counted in each total before "
    "you hid them.",
    "attention",
)
UNSCALED = Mistake(
    "scores-wrongly-scaled",
    "Does not divide the scores by the root of a head's width",
    "Your shares are those of scores that are out by a constant factor. They should be divided by "
    "the square root of the number of entries in one head's key.",
    "attention",
)
KEYS_ASK = Mistake(
    "queries-and-keys-swapped",
    "Swaps the queries and the keys",
    "Row t should compare token t's query with every key, but yours compares its key with every "
    "query.",
    "attention",
)
OVERFLOWS = Mistake(
    "attention-overflows",
    "Overflows or underflows on extreme scores",
    "Some of your shares are NaN, because a row's total is infinite or 0. Each row has to be "
    "shifted by the largest score that it is allowed to see. Does the mask come before that "
    "shift, or before the softmax if you call one?",
    "softmax",
)
ZERO_TIMES_INFINITY = Mistake(
    "mask-gives-nan",
    "Makes the mask by multiplying by infinity",
    "Every share is NaN. If you multiply by infinity to make your mask, remember that 0 times "
    "infinity is NaN. np.where chooses between two values without any arithmetic.",
    "attention",
)
ONE_HEAD = Mistake(
    "heads-not-split",
    "Runs one wide head",
    "Your result is that of a single head over all of the columns. Each head needs its own "
    "shares, from its own columns.",
    "attention",
)
DEALT_COLUMNS = Mistake(
    "heads-interleaved",
    "Deals the columns to the heads in turn",
    "Your heads take turns at the columns, like players being dealt cards. Each should take a "
    "run of neighbouring columns.",
    "attention",
)
HEADS_AS_WIDTH = Mistake(
    "heads-as-width",
    "Takes the number of heads for a head's width",
    "Your result is what you get if each piece is `heads` columns wide. That is the number of "
    "pieces, and their width follows from it and from the number of columns.",
    "attention",
)
PIECES_MISPLACED = Mistake(
    "pieces-misplaced",
    "Starts a head's columns in the wrong place",
    "Your first head is right, but the later ones start at the wrong columns. Each should begin "
    "where the one before it ends.",
    "attention",
)
TOO_GENTLE = Mistake(
    "scores-too-close",
    "Leaves the winning score too near the others",
    "The right token has the best score, but softmax leaves the others a share too. What happens "
    "to the shares when the queries get longer?",
    "attention",
)
LOOKS_AT_ITSELF = Mistake(
    "query-matches-own-key",
    "Matches each query with its own key",
    "This token's query matches its own key best. Whose key should it match?",
    "attention",
)
NEXT_ONLY = Mistake(
    "tests-next-token-only",
    "Changes only the next token",
    "You find a row that reads the very next token, but a row can peek further ahead than that.",
    "attention",
)
LAST_ONLY = Mistake(
    "tests-last-token-only",
    "Changes only the last token",
    "You find the rows that read the last token, but a row can peek at any later one.",
    "attention",
)
OWN_TOKEN = Mistake(
    "changes-own-token",
    "Counts a token's own row as the future",
    "You report rows that do not peek, as you would if your change reached a row's own token or "
    "an earlier one. A row may depend on those, so leave them as they are.",
    "attention",
)
ROUNDING_AS_LEAK = Mistake(
    "rounding-taken-for-peeking",
    "Takes rounding for peeking",
    "You report rows that move only by rounding. The comparison needs a tolerance that is large "
    "enough to allow for that.",
    "rounding",
)
MASK_LEAKS = Mistake(
    "later-token-has-a-share",
    "Gives a later token a share",
    "There are shares above the diagonal, where a token reads a later one. Check which side your "
    "mask hides, that it lets a token see itself, and that a hidden score ends up far below any "
    "that the row may see, however large the scores are.",
    "attention",
)
TOKENS_MIXED = Mistake(
    "heads-by-reshape",
    "Cuts the heads out by reshaping alone",
    "Your result is what you get by reshaping straight to (heads, m, width). A reshape keeps the "
    "entries in reading order, so it deals out whole tokens, but each head needs some columns of "
    "every token.",
    "attention",
)
NOTHING_BEFORE = Mistake(
    "early-tokens-unguided",
    "Does not send the first tokens to token 0",
    "Your head is right wherever token t - gap exists. For the earlier tokens that index is "
    "negative, and the task asks them to look somewhere else.",
    "attention",
)
READ_FOR_READER = Mistake(
    "peeked-at-for-peeking",
    "Lists the rows that are peeked at",
    "You list the later rows that are read. The task asks for the rows of the result that read "
    "them.",
    "attention",
)


def _shares(Q: Array, K: Array) -> Array:
    return attention(Q, K, np.eye(len(Q)))


def _scores(Q: Array, K: Array) -> Any:
    return Q @ K.T / Q.shape[1] ** 0.5


def _different(draw: Draw, count: int) -> list[int]:
    return [size + 1 for size in draw.sizes(count, low=1)]


def _head(draw: Draw, m: int, d: int) -> Case:
    return draw.array(m, d), draw.array(m, d)


def _far_from_zero(draw: Draw, level: float, rising: bool = False) -> Case:
    """Whole scores, which float32 holds exactly, near `level` or else `level` apart."""
    m = draw.size(3)
    Q, K = (draw.integers(m, 4, low=-1, high=1) * 1.0 for _ in range(2))
    Q[:, 0], K[:, 0] = 2, level * (np.arange(m) if rising else 1)
    return Q, K


def _lowest_first(draw: Draw) -> Case:
    """The first token may see only a very low score, and the hidden ones are very high."""
    Q, K = _far_from_zero(draw, 9000)
    K[0, 0] *= -1
    return Q, K


CAUSAL_SHARES = Question(
    "causal_shares",
    "write",
    ["Q", "K"],
    {
        "ordinary": Part(
            [
                Kind("different sizes", lambda draw: _head(draw, *_different(draw, 2))),
                Kind("equal sizes", lambda draw: _head(draw, *[draw.size()] * 2), 1),
                Kind("one token", lambda draw: _head(draw, 1, draw.size()), 1),
                Kind("a score of 0", lambda draw: (np.zeros((3, 1)), draw.array(3, 1)), 1),
            ]
        ),
        "extreme": Part(
            [
                Kind("large scores", partial(_far_from_zero, level=9000), 2),
                Kind("very negative scores", partial(_far_from_zero, level=-9000), 2),
                Kind("large hidden scores", partial(_far_from_zero, level=1500, rising=True), 1),
                Kind("hidden scores far above", _lowest_first, 1),
            ]
        ),
    },
    reference=_shares,
    tolerance=TOLERANCE,
    clues=[
        NO_MASK.like(lambda Q, K: fw.softmax(_scores(Q, K))),
        MASKED_WITH_ZERO.like(lambda Q, K: fw.softmax(np.tril(_scores(Q, K)))),
        MASKED_TOO_LATE.like(lambda Q, K: np.tril(fw.softmax(_scores(Q, K)))),
        UNSCALED.like(lambda Q, K: _shares(Q * Q.shape[1] ** 0.5, K)),
        UNSCALED.like(lambda Q, K: _shares(Q / Q.shape[1] ** 0.5, K)),
        UNSCALED.like(lambda Q, K: _shares(Q * (Q.shape[1] / len(Q)) ** 0.5, K)),
        KEYS_ASK.like(lambda Q, K: _shares(K, Q)),
        ZERO_TIMES_INFINITY.like(lambda Q, K: _scores(Q, K) * np.nan),
        MASK_LEAKS.when(
            lambda t: np.triu(as_array(t.seen.value, t.expected.shape), 1).max() > 1e-3
        ),
        OVERFLOWS.when(lambda t: abs(t.case[1]).max() > 700 and np.isnan(t.seen.value).any()),
    ],
)


def _heads(draw: Draw, m: int, heads: int, width: int) -> Case:
    return *draw.array(3, m, heads * width), heads


def _dealt(Q: Array, K: Array, V: Array, heads: int, back: bool) -> Array:
    order = np.arange(Q.shape[1]).reshape(-1, heads).T.ravel()
    result = attention(Q[:, order], K[:, order], V[:, order], heads)
    return result[:, np.argsort(order)] if back else result


def _reshaped(Q: Array, K: Array, V: Array, heads: int, back: bool) -> Array:
    results = [*map(attention, *(M.reshape(heads, len(M), -1) for M in (Q, K, V)))]
    return np.reshape(results, V.shape) if back else np.hstack(results)


def _cut(pieces: Callable[[int, int], list[tuple[int, int]]]) -> Callable[..., Array]:
    """Heads whose columns have the starts and widths `pieces(heads, the right width)`."""

    def model(Q: Array, K: Array, V: Array, heads: int) -> Array:
        d = Q.shape[1]
        cuts = [np.s_[:, start : start + n] for start, n in pieces(heads, d // heads) if start < d]
        return np.hstack([attention(Q[cut], K[cut], V[cut]) for cut in cuts])

    return model


MANY_HEADS = Question(
    "many_heads",
    "write",
    ["Q", "K", "V", "heads"],
    {
        "": Part(
            [
                Kind("different sizes", lambda draw: _heads(draw, *_different(draw, 3)), 2),
                Kind("equal sizes", lambda draw: _heads(draw, *[draw.size()] * 3), 1),
                Kind("one head", lambda draw: _heads(draw, draw.size(), 1, draw.size()), 1),
                Kind("one column each", lambda draw: _heads(draw, draw.size(), draw.size(), 1), 1),
                Kind("one token", lambda draw: _heads(draw, 1, 2, draw.size()), 1),
            ]
        )
    },
    reference=attention,
    tolerance=TOLERANCE,
    probe="with_one_head",
    clues=[
        ONE_HEAD.like(lambda Q, K, V, heads: attention(Q, K, V)),
        KEYS_ASK.like(lambda Q, K, V, heads: attention(K, Q, V, heads)),
        HEADS_AS_WIDTH.like(_cut(lambda heads, n: [(h * heads, heads) for h in range(n)])),
        HEADS_AS_WIDTH.like(_cut(lambda heads, n: [(h * heads, heads) for h in range(heads)])),
        PIECES_MISPLACED.like(_cut(lambda heads, n: [(0, n)] * heads)),
        PIECES_MISPLACED.like(_cut(lambda heads, n: [(h, n) for h in range(heads)])),
        PIECES_MISPLACED.like(_cut(lambda heads, n: [(h * heads, n) for h in range(heads)])),
        *(DEALT_COLUMNS.like(partial(_dealt, back=back)) for back in (False, True)),
        *(TOKENS_MIXED.like(partial(_reshaped, back=back)) for back in (False, True)),
    ],
)


def _looks_back(value: Any, m: int, gap: int) -> None:
    Q, K = as_items(value, 2, "The result, a pair (Q, K),")
    Q, K = as_array(Q, (m, m), "Q"), as_array(K, (m, m), "K")
    if max(abs(Q).max(), abs(K).max()) > 1e6:
        raise Wrong("Q or K has an entry beyond ±1,000,000.")
    P, wanted = _shares(Q, K), (np.arange(m) - gap).clip(0)
    for t, (row, s) in enumerate(zip(P, wanted, strict=True)):
        if row[s] < 0.99:
            slip = None
            if all((p >= p[target]).sum() == 1 for p, target in zip(P, wanted, strict=True)):
                slip = TOO_GENTLE
            elif (P.argmax(axis=1) == np.arange(m)).all():
                slip = LOOKS_AT_ITSELF
            elif (P[np.arange(m), wanted][gap:] >= 0.99).all():
                slip = NOTHING_BEFORE
            raise Wrong(
                f"Token {t} gives token {s} a share of only {row[s]:.4f}. Its query's dot products "
                f"with the keys that it may see are {show(K[: t + 1] @ Q[t])}.",
                slip,
                "attention",
            )


LOOK_BACK = Question(
    "look_back",
    "design",
    ["m", "gap"],
    {
        "": Part(
            [
                Kind("the token before", lambda draw: (draw.size(3, 8), 1), 2),
                Kind("further back", lambda draw: (draw.size(5, 9), draw.size(2, 4)), 2),
                Kind("the longest text", lambda draw: (40, draw.size(1, 9)), 1),
                Kind("a gap longer than the text", lambda draw: (3, draw.size(4)), 1),
                Kind("a gap of 0", lambda draw: (draw.size(), 0), 1),
                Kind("one token", lambda draw: (1, 1), 1),
            ]
        )
    },
    rule=_looks_back,
    tolerance=TOLERANCE,
)


def _leaking(draw: Draw, *leaks: tuple[int, int], size: float = 1.0, exact: bool = False) -> Case:
    m, d = draw.size(5, 8), draw.size(2, 4)
    reads = np.tri(m) * draw.rng.uniform(0.5, 1, (m, m))
    for t, s in leaks:
        reads[t, s] = size * draw.rng.uniform(1, 2)
    return draw.array(m, d), reads, draw.integer(0, d - 1), 0.0 if exact else 4e-10


def _peeking(A: Array, reads: Array, *_: Any) -> list[int]:
    return [t for t, row in enumerate(reads) if row[t + 1 :].any()]


PEEKING_ROWS = Question(
    "peeking_rows",
    "expose",
    ["A"],
    {
        "": Part(
            [
                Kind("at the next token", lambda draw: _leaking(draw, (0, 1), (2, 3), (-2, -1)), 1),
                Kind("at the last token", lambda draw: _leaking(draw, (draw.integer(0, 2), -1)), 1),
                Kind("further ahead", lambda draw: _leaking(draw, (0, 2), (1, 3), (1, 4)), 1),
                Kind("faintly", lambda draw: _leaking(draw, (1, 3), size=0.01), 1),
                Kind("with a minus sign", lambda draw: _leaking(draw, (2, 3), size=-1), 1),
                Kind("no peeking", _leaking, 1),
                Kind("no rounding", partial(_leaking, exact=True), 1),
                Kind("one token", lambda draw: (draw.array(1, 2), np.ones((1, 1)), 0, 0.0), 1),
            ]
        )
    },
    reference=_peeking,
    tolerance=TOLERANCE,
    probe="with_leaks",
    clues=[
        NEXT_ONLY.like(lambda A, reads, *_: _peeking(A, np.tril(reads, 1))),
        LAST_ONLY.like(lambda A, reads, *_: np.flatnonzero(reads[:-1, -1]).tolist()),
        READ_FOR_READER.like(
            lambda A, reads, *_: np.flatnonzero(np.triu(reads, 1).any(0)).tolist()
        ),
        OWN_TOKEN.like(lambda A, *_: list(range(len(A)))),
        OWN_TOKEN.like(lambda A, *_: list(range(len(A) - 1))),
        ROUNDING_AS_LEAK.like(lambda A, *rest: list(range(len(A) - 1)) if rest[-1] else []),
        common.ONE_SIDED.like(lambda A, reads, *_: _peeking(A, reads > 0)),
        common.ONE_SIDED.like(lambda A, reads, *_: _peeking(A, reads < 0)),
    ],
)
