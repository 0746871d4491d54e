"""Assignment 4: the vectorized form."""

from fwdcourse.questions.a04_vectorized import affine, precision, programs, shapes, tolerance

QUESTIONS = [
    affine.AFFINE_LOOPS,
    affine.AFFINE_PRODUCT,
    shapes.PREDICT_SHAPES,
    shapes.MEAN_SQUARED_ERROR,
    precision.PIXEL_SCORES,
    programs.BOUNDARY_DISTANCES,
    programs.EXCITATION,
    programs.KNOCKOUTS,
    tolerance.AGREES,
    precision.ORDER_MATTERS,
]
