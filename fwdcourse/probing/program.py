"""A copy of an answer and its helpers, which can be edited and run apart from the notebook."""

import __future__

import ast
import builtins
import inspect
import itertools
import re
from copy import deepcopy
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from fwdcourse.probing.edits.bounds import GUARDS, MOST_ENTRIES, guarded
from fwdcourse.probing.source import called, is_own, names_in, nodes_of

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
        self._tools: dict[str, Any] = {"__name__": "__main__", "_np": np}
        self._seen: set[str] = set()
        try:
            self._name = self._gather(answer)
        except LookupError:
            self.tree.body.clear()
        nodes = list(ast.walk(self.tree))
        self.editable = 1 < len(nodes) < MOST_NODES and not (
            any(map(_is_harmful, nodes)) or any(map(_is_foreign, self._tools.values()))
        )

    def build(self, tree: ast.Module, **tools: Any) -> Any:
        """The answer as this version of `self.tree` defines it, with its own copy of the data."""
        namespace = self._tools | GUARDS | deepcopy(self.data) | tools
        flags = __future__.annotations.compiler_flag
        exec(compile(guarded(tree), "<edited>", "exec", flags), namespace)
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
        elif getattr(value, "__module__", "") == "itertools" and name not in dir(itertools):
            raise LookupError(name)  # The bounds know its endless iterators by name.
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
    return home is not None and str(home).partition(".")[0] not in _HARMLESS_MODULES


def _is_harmful(node: ast.AST) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        modules = [getattr(node, "module", alias.name) or "" for alias in node.names]
        renames = getattr(node, "module", "") == "itertools" and any(a.asname for a in node.names)
        return renames or any(m.partition(".")[0] not in _HARMLESS_MODULES for m in modules)
    name = called(node)
    if re.match("set(_|err|attr)|delattr", name):  # These change a library's settings.
        return True
    # `model.eval()` is not Python's eval.
    return name in _HARMFUL_CALLS and hasattr(builtins, name) == isinstance(
        getattr(node, "func", None), ast.Name
    )
