"""Keeps edited code from taking all the memory or time there is, and from changing a library.

One call or operator can do that, and no trace function gets a turn to stop it.
"""

import ast
import inspect
import math
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from fwdcourse.probing.source import called

MOST_ENTRIES = 200_000
LARGEST_INTEGER = 2**200

_QUADRATIC = {"eye", "identity", "tri", "tril_indices", "triu_indices", "pow", "factorial"}
_ALLOCATORS = _QUADRATIC | {
    *("range", "arange", "linspace", "zeros", "ones", "empty", "full", "tile", "repeat", "pad"),
    *("rand", "randn", "randint", "integers", "random", "normal", "standard_normal", "uniform"),
    *("permutation", "Linear", "split", "array_split", "hsplit", "vsplit", "resize", "bincount"),
    # From itertools. A call such as max() can run through these without a line of Python.
    *("count", "cycle", "product", "permutations", "combinations", "combinations_with_replacement"),
}
# LAPACK may never return from these if it is given NaN or infinity.
_ITERATIVE = {"lstsq", "svd", "svdvals", "pinv", "matrix_rank", "polyfit", "eig", "eigh", "cond"}


def guarded(node: Any) -> Any:
    """A copy in which every step that could do harm is checked first."""
    if isinstance(node, list):
        return [guarded(item) for item in node]
    is_leaf = isinstance(node, ast.Name | ast.Constant) or not getattr(node, "_fields", ())
    return node if is_leaf else _guarded_node(node)


@lru_cache(maxsize=3000)  # Edited versions share most of their nodes.
def _guarded_node(node: Any) -> Any:
    new: Any = ast.AST.__new__(type(node))
    vars(new).update(vars(node))
    for field in node._fields:
        if isinstance(child := getattr(node, field, None), ast.AST | list):
            setattr(new, field, guarded(child))
    match new:
        case ast.Call() if called(new) in _ALLOCATORS:
            new.func = _call("_bounded", new.func)
        case ast.Call() if called(new) in _ITERATIVE:
            new.func = _call("_on_finite", new.func)
        case ast.Attribute(owner, _, ast.Store() | ast.Del()):
            new.value = _call("_unshared", owner)
        case ast.BinOp(left, ast.Pow() | ast.LShift(), right):
            new.left, new.right = _call("_modest", left), _call("_exponent", right)
        case ast.BinOp(left, ast.Mult(), right):
            return _call("_product", left, right)
        case ast.AugAssign(ast.Name(name), ast.Mult(), value):
            old = ast.copy_location(ast.Name(name, ast.Load()), value)
            new.value = _call("_factor", old, value)
        case ast.AugAssign(_, ast.Pow() | ast.LShift(), value):
            new.value = _call("_exponent", value)
    return new


def _call(guard: str, *arguments: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(guard, ast.Load()), arguments[0])
    return ast.copy_location(ast.Call(name, list(arguments), []), arguments[0])


def _modest(value: Any, most: int = LARGEST_INTEGER) -> Any:
    if isinstance(value, int | np.integer) and abs(int(value)) > most:
        raise MemoryError
    return value


def _exponent(value: Any) -> Any:
    return _modest(value, 200)


def _factor(left: Any, right: Any) -> Any:
    """Multiplying repeats a sequence, and squaring in a loop outgrows any limit."""
    for one, other in (left, right), (right, left):
        is_sequence = isinstance(one, list | tuple | str)
        _modest(other, MOST_ENTRIES // (len(one) or 1) if is_sequence else LARGEST_INTEGER)
    return right


def _product(left: Any, right: Any) -> Any:
    return left * _factor(left, right)


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        given = [*arguments, *options.values()]
        flat = [n for item in given for n in (item if isinstance(item, tuple | list) else [item])]
        sizes = [max(1, abs(float(n))) for n in flat if isinstance(n, int | float | np.number)]
        name = getattr(function, "__name__", "")
        entries = max(sizes, default=0) if name.endswith("range") else math.prod(map(int, sizes))
        if entries > (500 if name in _QUADRATIC else MOST_ENTRIES):
            raise MemoryError
        result = function(*arguments, **options)
        return islice(result, MOST_ENTRIES) if type(result).__module__ == "itertools" else result

    return call


def _unshared(owner: Any) -> Any:
    """An edit can put `np` in a variable, and `b.shape = ...` would then replace `np.shape`."""
    if inspect.ismodule(owner) or inspect.isclass(owner) or inspect.isroutine(owner):
        raise TypeError
    return owner


def _on_finite(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        for argument in arguments:
            np.asarray_chkfinite(argument)
        return function(*arguments, **options)

    return call


GUARDS = {
    guard.__name__: guard
    for guard in (_bounded, _exponent, _factor, _modest, _on_finite, _product, _unshared)
}
