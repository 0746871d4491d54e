"""A copy of an answer and its helpers, which can be edited and run apart from the notebook."""

import __future__

import ast
import builtins
import inspect
import math
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from fwdcourse.probing.source import called, is_own, names_in, nodes_of

MOST_ENTRIES = 200_000
MOST_NODES = 1500

# Code that can reach beyond its own variables is never edited.
_HARMLESS_MODULES = {
    *("numpy", "torch", "scipy", "fwdlib", "math", "time", "itertools", "functools", "operator"),
    *("collections", "copy", "typing", "warnings", "statistics", "fractions", "numbers", "bisect"),
    *("builtins", "contextlib", "dataclasses", "timeit", "_operator", "_functools", "__future__"),
}
_HARMFUL_CALLS = {
    *("open", "input", "exec", "eval", "globals", "get_ipython", "__import__", "sleep"),
    *("save", "savez", "savez_compressed", "savetxt", "tofile", "dump", "memmap"),
}
# One call of these can take all the memory or time there is, and no trace function can stop it.
_ALLOCATORS = {
    *("range", "arange", "linspace", "zeros", "ones", "empty", "full", "eye", "identity", "tile"),
    *("repeat", "rand", "randn", "random", "normal", "uniform", "Linear", "pow", "factorial"),
}


class Program:
    """The definitions that an answer needs. `tree.body` is empty if they cannot all be had.

    Attributes:
        files: The cell of each definition.
        data: The notebook's other values that they read.
    """

    def __init__(self, answer: Any) -> None:
        self.tree = ast.Module([], [])
        self.files: list[str] = []
        self.data: dict[str, Any] = {}
        self._tools: dict[str, Any] = {"__name__": "__main__", "_bounded": _bounded}
        self._tools |= {"_modest": _modest, "_np": np}
        self._seen: set[str] = set()
        try:
            self._name = self._gather(answer)
        except LookupError:
            self.tree.body.clear()
        nodes = list(ast.walk(self.tree))
        self._risky = any(map(_is_risky, nodes))
        self.editable = 1 < len(nodes) < MOST_NODES and not (
            any(map(_is_harmful, nodes)) or any(map(_is_foreign, self._tools.values()))
        )

    def build(self, tree: ast.Module) -> Any:
        """The answer as this version of `self.tree` defines it, with its own copy of the data."""
        namespace = self._tools | deepcopy(self.data)
        flags = __future__.annotations.compiler_flag
        tree = _guarded(tree) if self._risky else tree
        exec(compile(tree, "<edited>", "exec", flags), namespace)
        return namespace[self._name]

    def build_in_place(self, tree: ast.Module, **tools: Any) -> Any:
        """Like `build`, for a version whose errors should point into the student's own cells."""
        namespace = self._tools | deepcopy(self.data) | tools
        flags = __future__.annotations.compiler_flag
        for node, file in zip(tree.body, self.files, strict=True):
            exec(compile(ast.Module([node], []), file, "exec", flags), namespace)
        return namespace[self._name]

    def _gather(self, tool: Any, name: str = "") -> str:
        function, node = _definition(tool)
        own_name = str(getattr(node, "name", name or "_answer"))
        self._seen.add(own_name)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        known = function.__globals__ | {free: cell.cell_contents for free, cell in cells}
        local = {*function.__code__.co_varnames} if not isinstance(tool, type) else set()
        for used in names_in(node):
            if used in known and used not in self._seen and used not in local:
                self._seen.add(used)
                self._take(used, known[used])
        if isinstance(node, ast.Lambda):
            target = ast.copy_location(ast.Name(own_name, ast.Store()), node)
            node = ast.copy_location(ast.Assign([target], node), node)
        self.tree.body.append(node)
        self.files.append(function.__code__.co_filename)
        return own_name

    def _take(self, name: str, value: Any) -> None:
        if any(is_own(str(f.__module__), f.__code__.co_filename) for f in _functions(value)):
            if self._gather(value, name) != name:
                raise LookupError(name)
        elif isinstance(value, ModuleType | type | np.ufunc) or inspect.isroutine(value):
            self._tools[name] = value
        elif getattr(value, "nbytes", 0) > MOST_ENTRIES:
            raise LookupError(name)
        else:
            self.data[name] = value


def _functions(tool: Any) -> list[FunctionType]:
    members = vars(tool).values() if isinstance(tool, type) else [tool]
    unwrapped = [inspect.unwrap(member) for member in members if callable(member)]
    return [member for member in unwrapped if isinstance(member, FunctionType)]


def _definition(tool: Any) -> tuple[FunctionType, Any]:
    for function in _functions(tool):
        code = function.__code__
        for node in nodes_of(code.co_filename):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            if isinstance(tool, type):
                found = isinstance(node, ast.ClassDef) and node.name == tool.__name__
                found = found and first <= code.co_firstlineno <= node.end_lineno
            else:
                found = isinstance(node, ast.FunctionDef | ast.Lambda)
                found = found and getattr(node, "name", "<lambda>") == code.co_name
                found = found and first == code.co_firstlineno
            if found:
                return function, node
    raise LookupError(tool)


def _is_foreign(tool: Any) -> bool:
    home = tool.__name__ if isinstance(tool, ModuleType) else getattr(tool, "__module__", None)
    return home not in (None, __name__) and str(home).partition(".")[0] not in _HARMLESS_MODULES


def _is_harmful(node: ast.AST) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        modules = [getattr(node, "module", alias.name) or "" for alias in node.names]
        return any(module.partition(".")[0] not in _HARMLESS_MODULES for module in modules)
    name = called(node)
    # `model.eval()` is not Python's eval.
    return name in _HARMFUL_CALLS and hasattr(builtins, name) == isinstance(
        getattr(node, "func", None), ast.Name
    )


def _is_risky(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Pow | ast.LShift | ast.BitXor) or _repeats_list(node)
    return called(node) in _ALLOCATORS or isinstance(node, ast.While)


def _repeats_list(node: ast.BinOp) -> bool:
    return isinstance(node.left, ast.List | ast.Tuple) or isinstance(node.right, ast.List)


def _guarded(node: Any) -> Any:
    """A copy in which sizes and powers are checked before they are used."""
    if isinstance(node, list):
        return [_guarded(item) for item in node]
    is_leaf = isinstance(node, ast.Name | ast.Constant) or not getattr(node, "_fields", ())
    return node if is_leaf else _guarded_node(node)


@lru_cache(maxsize=2 * MOST_NODES)  # Edited versions share most of their nodes.
def _guarded_node(node: Any) -> Any:
    new: Any = ast.AST.__new__(type(node))
    vars(new).update({field: _guarded(value) for field, value in vars(node).items()})
    if called(new) in _ALLOCATORS:
        new.func = _call("_bounded", new.func)
    elif isinstance(new, ast.BinOp) and isinstance(new.op, ast.Pow | ast.LShift):
        new.left, new.right = _call("_modest", new.left, 2**200), _call("_modest", new.right, 200)
    elif isinstance(new, ast.BinOp) and _repeats_list(new):
        new.left, new.right = (_call("_modest", x, MOST_ENTRIES) for x in (new.left, new.right))
    elif isinstance(new, ast.Assign | ast.AugAssign):  # Squaring in a loop outgrows any limit.
        new.value = _call("_modest", new.value, 2**200)
    return new


def _call(guard: str, node: ast.expr, *constants: int) -> ast.expr:
    name, *rest = (
        ast.copy_location(new, node)
        for new in (ast.Name(guard, ast.Load()), *map(ast.Constant, constants))
    )
    return ast.copy_location(ast.Call(name, [node, *rest], []), node)


def _modest(value: Any, most: int) -> Any:
    if isinstance(value, int | np.integer) and abs(int(value)) > most:
        raise MemoryError
    return value


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        given = [*arguments, *options.values()]
        flat = [n for item in given for n in (item if isinstance(item, tuple | list) else [item])]
        sizes = [max(1, abs(float(n))) for n in flat if isinstance(n, int | float | np.number)]
        name = getattr(function, "__name__", "")
        entries = max(sizes, default=0) if name.endswith("range") else math.prod(map(int, sizes))
        if entries > (1000 if name in ("eye", "identity", "pow", "factorial") else MOST_ENTRIES):
            raise MemoryError
        return function(*arguments, **options)

    return call
