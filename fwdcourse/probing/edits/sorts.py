"""Finds what sorts of value an answer's expressions hold, to rule out edits that cannot fit."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from fwdcourse.probing.edits import Edit
from fwdcourse.probing.edits.trees import replaced, sites


class Sorts:
    """Run `tree` with `note` at hand as `_note`, and then ask what was seen."""

    def __init__(self, tree: ast.Module) -> None:
        self._seen: dict[Any, set[str]] = defaultdict(set)
        self._nodes: list[Any] = []
        for node, _, path, _ in reversed([*sites(tree)]):
            is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if is_read and isinstance(node, _VALUES) and path[-1] != "func":
                tree = replaced(tree, path, f"_note({len(self._nodes)}, _)")
                self._nodes.append(node)
        self.tree = tree

    def note(self, index: int, value: Any) -> Any:
        node, sorts = self._nodes[index], {"any", *_sorts_of(value)}
        self._seen[node] |= sorts
        self._seen[getattr(node, "id", None)] |= sorts
        return value

    def suit(self, edit: Edit, finished: bool) -> bool:
        """Unless the run `finished`, what it did not reach could hold anything."""
        return all(
            sort in self._seen[key] if self._seen[key] else isinstance(key, str) or not finished
            for _, change in edit.changes
            for key, sort in change.needs
        )


_VALUES = (
    *(ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript),
    *(ast.Attribute, ast.List, ast.Tuple, ast.ListComp),
)


def _sorts_of(value: Any) -> Iterator[str]:
    torch = sys.modules.get("torch")
    is_tensor = torch is not None and isinstance(value, torch.Tensor)
    if is_tensor or isinstance(value, np.ndarray | np.generic | int | float):
        dtype, axes = str(getattr(value, "dtype", type(value))), getattr(value, "ndim", 0)
        yield "truth" if "bool" in dtype else "numeric"
        yield from ["integers" if axes else "integer"] * ("int" in dtype) + ["tensor"] * is_tensor
        yield from ["sequence", "array"] + ["matrix"] * (axes > 1) if axes else ["scalar"]
        yield from ["numpy"] * isinstance(value, np.ndarray)
    elif isinstance(value, list | tuple | range):
        yield from ("sequence", "list")
    elif callable(value):
        yield "function"
