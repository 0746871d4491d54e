"""W @ A + b for many examples. Every branch gives the same Z; the choices are only for speed."""

import numpy as np

from fwdlib.arrays import Array


def long_affine(W: Array, A: Array, b: Array) -> Array:
    """W @ A + b in a new array, for one example in each column of A, and a column b."""
    units, inputs = W.shape
    # Adding b is one more pass over Z. Where Z is far larger than A, the bias trick is cheaper:
    # a row of ones under A, and b beside W. It also avoids outer products, at which @ is slow.
    if (inputs < 200 and units > 4 * inputs + 30) or inputs == 1:
        with_ones = np.empty_like(A, shape=(inputs + 1, A.shape[1]))
        with_ones[:-1], with_ones[-1] = A, 1
        return product(np.concatenate((W, b), axis=1), with_ones)
    Z = product(W, A)
    Z += b
    return Z


def product(W: Array, A: Array) -> Array:
    """W @ A, laid out in memory as suits its shape."""
    (units, inputs), m = W.shape, A.shape[1]
    # Biases are added fastest to long runs of memory, so few units each get a run of their own.
    # Turning whole examples into such runs has a cost, which only a small layer repays.
    if A.strides[0] < A.strides[1]:
        small = W.size < 1000
        run_for_each_unit = m < units or (small and units < 50 and inputs <= 32)
        if small:
            W = W.copy("F")  # OpenBLAS's routines for small matrices need this order here.
    else:
        run_for_each_unit = m < units or units < 100
    Z: Array = W @ A if run_for_each_unit else (A.T @ W.T).T
    return Z
