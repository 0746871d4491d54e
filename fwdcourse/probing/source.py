"""Finds the student's own code, and places in it."""

import ast
import dis
import linecache
import sys
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from fwdcourse.probing.records import Place

MOST_CHARACTERS = 400
LOOPS = (ast.For, ast.While)

_LIBRARIES = {"fwdcourse", "fwdlib", "numpy", "scipy", "torch", *sys.stdlib_module_names}


@lru_cache(maxsize=1024)  # A trace function asks at every step.
def is_own(module: str, file: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES and not is_installed(file)


def is_installed(file: str) -> bool:
    return "site-packages" in file


def is_own_frame(frame: FrameType) -> bool:
    return is_own(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)


def variables_of(frame: FrameType) -> dict[str, Any]:
    """A frame's local variables, or none where reading them could crash Python."""
    return {} if _reuses_a_cell(frame.f_code) else dict(frame.f_locals)


@lru_cache(maxsize=32)
def _reuses_a_cell(code: CodeType) -> bool:
    """Python 3.13.0 crashes if a comprehension's variable has the name of one in a closure."""
    cells = code.co_cellvars + code.co_freevars
    steps = dis.get_instructions(code) if cells and sys.version_info >= (3, 12) else ()
    return any(step.opname == "LOAD_FAST_AND_CLEAR" and step.argval in cells for step in steps)


def nodes_of(file: str) -> list[Any]:
    """Every expression and statement of a cell, the outer ones first."""
    return _nodes("\n".join(line.rstrip("\n") for line in linecache.getlines(file)))


@lru_cache(maxsize=32)
def _nodes(text: str) -> list[Any]:
    try:
        return [node for node in ast.walk(ast.parse(text)) if hasattr(node, "lineno")]
    except (SyntaxError, ValueError, RecursionError):
        return []


def names_in(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(name.id for name in ast.walk(node) if isinstance(name, ast.Name)))


def called(node: ast.AST) -> str:
    """The last name of the function that a call calls."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def place_of(file: str, node: Any) -> Place:
    """The first line of a node. Python counts columns in bytes, and a reader in characters."""
    line = linecache.getline(file, node.lineno).rstrip().encode()
    last = node.end_col_offset if node.end_lineno == node.lineno else len(line)
    start, end = (len(line[:n].decode(errors="ignore").lstrip()) for n in (node.col_offset, last))
    return Place(node.lineno, line.decode().lstrip()[:MOST_CHARACTERS], start, end)
