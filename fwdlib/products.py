"""W @ A for many examples. Every line gives the same product; the choices are only for speed."""

from typing import Any

import numpy as np

from fwdlib.arrays import Array


def long_product(W: Array, A: Array) -> Array:
    """W @ A in a new array, for one example in each column of A."""
    (units, inputs), m = W.shape, A.shape[1]
    multiply: Any = np.dot if inputs == 1 else np.matmul  # matmul is slow at outer products.
    # Biases are added fastest to long runs of memory, so few units each get a run of their own.
    # Turning whole examples into such runs has a cost, which only a small layer repays.
    if A.strides[0] < A.strides[1]:
        small = W.size < 1000
        run_for_each_unit = m < units or (small and units < 50 and inputs <= 32)
        if small:
            W = W.copy("F")  # OpenBLAS's routines for small matrices need this order here.
    else:
        run_for_each_unit = m < units or units < 100
    Z: Array = multiply(W, A) if run_for_each_unit else multiply(A.T, W.T).T
    return Z
