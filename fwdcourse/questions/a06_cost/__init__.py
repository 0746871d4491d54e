"""Assignment 6: cost."""

from fwdcourse.questions.a06_cost import budgets, counts, roofline

QUESTIONS = [
    counts.MULTIPLY_ADDS,
    counts.ACTIVATION_BYTES,
    counts.INTENSITY,
    counts.BLOCKS_BY_HAND,
    budgets.BOTTLENECK_WIDTH,
    budgets.LARGEST_BATCH,
    budgets.POCKET_WIDTHS,
    roofline.PASS_SECONDS,
    roofline.MACHINE_FROM_RUNS,
    roofline.BREAK_EVEN_BATCH,
]
