"""Assignment 5: the batched form."""

from fwdcourse.questions.a05_batched import (
    classifier,
    exposing,
    independence,
    layouts,
    probabilities,
    reverse,
)

QUESTIONS = [
    layouts.AFFINE_COLUMNS,
    layouts.AFFINE_ROWS,
    layouts.AS_COLUMNS,
    probabilities.SOFTMAX,
    independence.IN_BLOCKS,
    classifier.CLASSIFY_COLUMNS,
    exposing.LAYER_TESTS,
    exposing.SOFTMAX_TESTS,
    independence.DISTURBED_EXAMPLES,
    reverse.LOGITS_FOR,
]
