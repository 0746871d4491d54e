"""Assignment 2: the recurrence."""

from fwdcourse.questions.a02_recurrence import activations, debugging, reverse, sweeps

QUESTIONS = [
    activations.RELU,
    activations.SIGMOID,
    sweeps.PASS_BY_HAND,
    sweeps.FORWARD,
    sweeps.FORWARD_KEEPING,
    reverse.COLLAPSE,
    debugging.COUNT_ACTIVE,
    debugging.TELLING_TESTS,
    reverse.INPUT_FOR_OUTPUT,
    reverse.RECOVER_LAYER,
]
