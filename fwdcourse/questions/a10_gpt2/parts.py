"""The parts of the model, apart from attention, and the loop that makes it write."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question, Trial, is_close
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array
from fwdlib.transformer import gelu

NO_POSITIONS = Mistake(
    "no-positions",
    "Leaves out the positions",
    "Your rows say which token is there, but not where it stands. What is the second table for?",
    "embeddings",
)
POSITION_BY_ID = Mistake(
    "position-by-id",
    "Looks up a position by the token's id",
    "You use the ids to choose rows of both tables. A token's position is its place in the text, "
    "whichever token it is.",
    "embeddings",
)
EVERY_POSITION = Mistake(
    "every-position",
    "Adds the whole table of positions",
    "The table has a row for every position that the model can read, but this text is shorter. "
    "Which of its rows do you need?",
    "embeddings",
)
OUT_BY_IN = Mistake(
    "gpt2-weights-transposed",
    "Reads GPT-2's weights as (out, in)",
    "Your result is what you get with the weights transposed, as in chapter 5. GPT-2 stores them "
    "as (in, out), so which axis already meets the input?",
    "block",
)
OTHER_ACTIVATION = Mistake(
    "not-gelu",
    "Uses a ReLU, or nothing, for GELU",
    "Your result is what the two dense layers give with a ReLU, or nothing, between them. The "
    "second layer should read GELU's result.",
    "block",
)
GELU_ON_OUTPUT = Mistake(
    "gelu-on-output",
    "Applies GELU to the MLP's output",
    "Your result is what you get with GELU after the second layer too. Only the hidden layer has "
    "an activation function.",
    "block",
)
NO_RESIDUAL = Mistake(
    "branch-replaces-stream",
    "Replaces A with a branch's result",
    "Your logits are what you get if each branch's result replaces A. A branch only works out a "
    "change to A.",
    "block",
)
SIDE_BY_SIDE = Mistake(
    "branches-side-by-side",
    "Gives both branches the same input",
    "Your MLP reads A as it was before attention. It should see what attention has just added.",
    "block",
)
NO_FINAL_NORM = Mistake(
    "no-final-norm",
    "Leaves out the last LayerNorm",
    "Your logits are what the last block's output gives without the final LayerNorm. If you do "
    "call it, check that you use its result.",
    "block",
)
FIRST_ROW = Mistake(
    "logits-of-first-token",
    "Reads the first row of logits",
    "Your tokens come from row 0 of the logits, which is the model's guess at the second token. "
    "Which row has read the whole text?",
    "embeddings",
)
ALL_ROWS = Mistake(
    "argmax-of-all-rows",
    "Takes the largest of all the logits",
    "You add an id that is beyond the vocabulary. Without an axis, argmax counts through every row "
    "of a matrix in turn. Which one row has read the whole text?",
    "embeddings",
)
OLDEST_TOKENS = Mistake(
    "window-at-start",
    "Keeps the oldest tokens",
    "When the text is too long, you show the model its beginning. It needs the most recent tokens.",
    "embeddings",
)
PAST_THE_WINDOW = Mistake(
    "past-the-window",
    "Gives the model too many tokens",
    "The model has no position for a token beyond its window. Remember that the text grows, so "
    "it may need cutting before every pass.",
    "embeddings",
)
NOT_FED_BACK = Mistake(
    "tokens-not-fed-back",
    "Never shows the model its own tokens",
    "Your tokens are those that the model gives for the same text every time. Each new token "
    "should be part of the next pass's input.",
    "gpt2",
)
POSITION_OF_FIRST = Mistake(
    "position-of-first-occurrence",
    "Gives a repeated token its first position",
    "A token that comes twice gets the position of its first occurrence both times, which is what "
    "ids.index finds. Each place in the text has a position of its own.",
    "embeddings",
)
RESIDUAL_ADDED = Mistake(
    "residual-in-branch",
    "Adds the input inside the MLP",
    "Your result has A added to it. This function is only the branch, and the block that calls it "
    "adds the residual connection.",
    "block",
)
START_LOST = Mistake(
    "text-start-lost",
    "Loses the start of the text",
    "Your tokens are right, but the start of the text is missing. The result begins with the "
    "whole prompt, and only what the model reads should be cut to the window.",
    "gpt2",
)


def _text(draw: Draw, m: int, spare: int) -> Case:
    """With a repeated token, if there are several."""
    vocabulary, d = m + spare, draw.size()
    ids = [draw.integer(0, vocabulary - 1) for _ in range(m)]
    return ids[:-1] + ids[:1], draw.array(vocabulary, d), draw.array(m + spare, d)


EMBED_TOKENS = Question(
    "embed_tokens",
    "write",
    ["ids", "E", "E_pos"],
    {
        "": Part(
            [
                Kind("a short text", lambda draw: _text(draw, draw.size(3), 2)),
                Kind("every position used", lambda draw: _text(draw, draw.size(), 0), 1),
                Kind("one token", lambda draw: _text(draw, 1, 3), 1),
            ]
        )
    },
    reference=lambda ids, E, E_pos: np.array([E[i] + E_pos[t] for t, i in enumerate(ids)]),
    tolerance=TOLERANCE,
    clues=[
        NO_POSITIONS.like(lambda ids, E, E_pos: E[ids]),
        POSITION_BY_ID.like(lambda ids, E, E_pos: E[ids] + E_pos[ids]),
        POSITION_OF_FIRST.like(lambda ids, E, E_pos: E[ids] + E_pos[[*map(ids.index, ids)]]),
        EVERY_POSITION.like(lambda ids, E, E_pos: E[ids] + E_pos),
    ],
)


def _mlp(draw: Draw, m: int, d: int, hidden: int) -> Case:
    (W1, b1), (W2, b2) = draw.weights([d, hidden, d])
    return draw.array(m, d), W1.T.copy(), b1, W2.T.copy(), b2


def _through(g: Callable[[Array], Array], A: Array, *layers: Array) -> Array:
    W1, b1, W2, b2 = layers
    return fw.Dense(W2.T, b2).affine(g(fw.Dense(W1.T, b1).affine(A)))


TOKEN_MLP = Question(
    "token_mlp",
    "write",
    ["A", "W1", "b1", "W2", "b2"],
    {
        "": Part(
            [
                Kind("different sizes", lambda draw: _mlp(draw, *draw.sizes(3)), 2),
                Kind("square weights", lambda draw: _mlp(draw, *[draw.size()] * 3), 2),
                Kind("one token", lambda draw: _mlp(draw, 1, 2, 8), 1),
            ]
        )
    },
    reference=partial(_through, gelu),
    tolerance=TOLERANCE,
    clues=[
        OUT_BY_IN.like(lambda A, W1, b1, W2, b2: gelu(A @ W1.T + b1) @ W2.T + b2),
        OTHER_ACTIVATION.like(partial(_through, fw.relu)),
        OTHER_ACTIVATION.like(partial(_through, fw.identity)),
        GELU_ON_OUTPUT.like(lambda *case: gelu(_through(gelu, *case))),
        RESIDUAL_ADDED.like(lambda A, *layers: A + _through(gelu, A, *layers)),
        RESIDUAL_ADDED.like(lambda A, *layers: A + _through(fw.relu, A, *layers)),
        common.BIAS_AFTER_ACTIVATION.like(lambda A, W1, b1, W2, b2: (gelu(A @ W1) + b1) @ W2 + b2),
        common.NO_BIAS.like(lambda A, W1, b1, W2, b2: gelu(A @ W1) @ W2),
    ],
)


def _stack(draw: Draw, blocks: int, m: int, d: int, vocabulary: int) -> Case:
    weights = draw.array(blocks, 2, d, d) / 2
    return draw.array(m, d), draw.array(vocabulary, d), weights, draw.array(d) + 0.5


def _logits(A: Array, E: Array, weights: Array, gain: Array, slip: Mistake | None = None) -> Any:
    for pair in weights:
        before = A
        for W in pair:
            change = np.tanh((before if slip is SIDE_BY_SIDE else A) @ W)
            A = change if slip is NO_RESIDUAL else A + change
    return np.inner(A if slip is NO_FINAL_NORM else np.tanh(A) * gain, E)


STACK_LOGITS = Question(
    "stack_logits",
    "write",
    ["A", "E"],
    {
        "": Part(
            [
                Kind("one block", lambda draw: _stack(draw, 1, *draw.sizes(3)), 1),
                Kind("several blocks", lambda draw: _stack(draw, draw.size(), *draw.sizes(3)), 2),
                Kind("equal sizes", lambda draw: _stack(draw, 2, *[draw.size()] * 3), 1),
                Kind("one token", lambda draw: _stack(draw, 2, 1, *draw.sizes(2)), 1),
            ]
        )
    },
    reference=_logits,
    tolerance=TOLERANCE,
    probe="with_branches",
    clues=[
        *(s.like(partial(_logits, slip=s)) for s in (NO_RESIDUAL, SIDE_BY_SIDE, NO_FINAL_NORM)),
        common.PROBABILITIES_FOR_LOGITS.always(
            lambda trial: np.allclose(np.sum(trial.seen.value, -1), 1)
        ),
    ],
)


def _prompt(draw: Draw, m: int, n: int, window: int) -> Case:
    table = draw.rng.permuted(np.tile(np.arange(7.0) - 9, (31, 1)), axis=1)
    table += np.arange(31)[:, None] / 16  # Or the largest of all logits would always be in row 0.
    return [draw.integer(1, 6) for _ in range(m)], n, window, table


def _written(ids: list[int], n: int, window: int, table: Array, slip: Mistake | None = None) -> Any:
    text = list(ids)
    for _ in range(n):
        read = ids if slip is NOT_FED_BACK else text
        read = read[:window] if slip is OLDEST_TOKENS else read[-window:]
        logits = table[np.cumsum(np.arange(1, len(read) + 1) * read) % len(table)]
        row = logits if slip is ALL_ROWS else logits[0 if slip is FIRST_ROW else -1]
        text.append(int(row.argmax()))
    return text


def _lacks_start(trial: Trial) -> bool:
    missing = len(trial.expected) - len(trial.seen.value)
    return missing > 0 and is_close(trial.seen.value, trial.expected[missing:])


WRITE_ON = Question(
    "write_on",
    "adapt",
    ["ids", "n", "window"],
    {
        "short": Part(
            [
                Kind("several tokens", lambda draw: _prompt(draw, draw.size(), draw.size(3), 12)),
                Kind("a prompt of one token", lambda draw: _prompt(draw, 1, 4, 5), 1),
                Kind("nothing to add", lambda draw: _prompt(draw, 2, 0, 5), 1),
            ]
        ),
        "long": Part(
            [
                Kind("a text that outgrows it", lambda draw: _prompt(draw, 2, draw.size(6, 9), 4)),
                Kind("a long prompt", lambda draw: _prompt(draw, draw.size(4), 4, 3), 2),
                Kind("a window of 1", lambda draw: _prompt(draw, 2, 3, 1), 1),
            ]
        ),
    },
    reference=_written,
    tolerance=TOLERANCE,
    probe="with_a_model",
    clues=[
        *(
            s.like(partial(_written, slip=s))
            for s in (FIRST_ROW, ALL_ROWS, OLDEST_TOKENS, NOT_FED_BACK)
        ),
        START_LOST.when(_lacks_start),
        PAST_THE_WINDOW.when(lambda trial: trial.raised("model has a window of")),
    ],
)
