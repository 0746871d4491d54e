"""Assignment 1: notation."""

from fwdcourse.questions.a01_notation import counting, misfits, shapes, wiring

QUESTIONS = [
    shapes.LAYER_SHAPES,
    shapes.WIDTHS_FROM_SHAPES,
    wiring.READ_DIAGRAM,
    wiring.ROUTING_WEIGHTS,
    counting.COUNT_PARAMETERS,
    counting.SUMMARISE,
    misfits.FIRST_MISFIT,
    counting.MISSING_WIDTH,
    counting.EXACT_WIDTHS,
]
