"""Assignment 3: weights and biases."""

from fwdcourse.questions.a03_weights_biases import bias_trick, boundaries, curves, logic, templates

QUESTIONS = [
    boundaries.MOVE_BOUNDARY,
    boundaries.BOUNDARY_THROUGH,
    bias_trick.FORWARD_ABSORBED,
    bias_trick.WITHOUT_BIASES,
    logic.PATTERN_UNIT,
    logic.LOGIC_NETWORK,
    curves.TENT_NETWORK,
    curves.JOIN_THE_DOTS,
    templates.NEAREST_TEMPLATE,
]
