"""Assignment 8: reading digits."""

from fwdcourse.questions.a08_digits import absorbing, dead, pruning, reading, stored

QUESTIONS = [
    stored.TABLE_LOGITS,
    stored.UNPACK_WEIGHTS,
    reading.READ_DIGITS,
    reading.LABEL_ACCURACY,
    reading.INK_DISTANCES,
    dead.DEAD_UNITS,
    pruning.REMOVE_UNITS,
    pruning.PRUNING_SAVINGS,
    absorbing.ABSORB_UNIT,
    dead.WAKING_IMAGE,
]
