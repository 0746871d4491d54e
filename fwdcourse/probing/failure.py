"""Finds the expression that raised an error, and describes its operands."""

import ast
import inspect
import re
import sys
from itertools import islice
from linecache import getline
from traceback import walk_tb
from types import FrameType, ModuleType, TracebackType
from typing import Any

import numpy as np

from fwdcourse.probing.records import SEARCH, Review
from fwdcourse.probing.source import (
    MOST_CHARACTERS,
    called,
    is_own_frame,
    nodes_of,
    place_of,
    variables_of,
)
from fwdcourse.probing.stopping import Stop, loops_around

MOST_FRAMES = 4
MOST_OPERANDS = 4
LONGEST_OPERAND = 40

_CHANGING_CALLS = ("pop", "popleft", "next", "append", "extend", "insert", "input")


def own_frames(error: BaseException) -> str:
    own = [(f.f_code, line) for f, line in walk_tb(error.__traceback__) if is_own_frame(f)]
    if isinstance(error, Stop) and own:
        # It was raised anew on every line on its way out, and the loop matters more than the line.
        loops = [
            (isinstance(loop, ast.While), code, loop.lineno)
            for code, line in own
            for loop in loops_around(code.co_filename, line)
        ]
        own = [max(reversed(loops), key=lambda loop: loop[0])[1:]] if loops else own[-1:]
    # A comprehension has a frame of its own, on the line of the one that holds it.
    own = [step for n, step in enumerate(own) if not n or step[1] != own[n - 1][1]]
    return "\n".join(
        f"line {line}, in {code.co_name}:\n"
        f"  {getline(code.co_filename, line).strip()[:MOST_CHARACTERS]}"
        for code, line in own[-MOST_FRAMES:]
    )


def examine(error: BaseException) -> Review:
    review = Review(error=f"{type(error).__name__}: {str(error)[:MOST_CHARACTERS]}")
    step = error.__traceback__
    last: TracebackType | None = None
    while step:
        last = step if is_own_frame(step.tb_frame) else last
        step = step.tb_next
    if not last or not (around := _nodes_around(last)):
        return review
    node, frame = around[-1], last.tb_frame
    construct = type(node).__name__
    if isinstance(node, ast.Call):
        construct += f" {ast.unparse(node.func)[-LONGEST_OPERAND:]}"
    elif hasattr(node, "op"):
        construct += f" {type(node.op).__name__}"
    if any(isinstance(outer, ast.Assert) for outer in around) and type(error) is AssertionError:
        node, construct = next(n for n in around if isinstance(n, ast.Assert)), "Assert"
    mark, operands = _parts(node, around)
    return _marking(review._replace(construct=construct), frame, mark, operands)


def examine_search(frame: FrameType, loop: Any, test: Any) -> Review:
    """A loop's test that never held, with the values that it last met."""
    operands = [getattr(loop, "target", None), *_parts(test, [])[1]]
    return _marking(Review(construct=SEARCH), frame, test, operands)


def _marking(review: Review, frame: FrameType, mark: Any, operands: list[Any]) -> Review:
    lines = dict.fromkeys(filter(None, (_about(operand, frame) for operand in operands)))
    place = place_of(frame.f_code.co_filename, mark)
    return review._replace(place=place, operands="\n".join(islice(lines, MOST_OPERANDS)))


def _nodes_around(step: TracebackType) -> list[Any]:
    """The nodes that hold the instruction which failed, the outermost first."""
    code = step.tb_frame.f_code
    first, last, start, end = next(islice(code.co_positions(), step.tb_lasti // 2, None))
    if start is None or end is None:
        return []
    return [
        node
        for node in nodes_of(code.co_filename)
        if (node.lineno, node.col_offset) <= (first, start)
        and (last, end) <= (node.end_lineno, node.end_col_offset)
    ]


def _parts(node: Any, around: list[Any]) -> tuple[Any, list[Any]]:
    """What to mark, and the expressions whose values bear on the error."""
    match node:
        case ast.Raise() | ast.Assert():
            tests = [outer.test for outer in around if isinstance(outer, ast.If | ast.Assert)]
            read = [n for test in tests[-1:] for n in ast.walk(test) if isinstance(n, ast.Name)]
            return tests[-1] if tests else node, read
        case ast.If(test) | ast.While(test) | ast.IfExp(test):
            return test, [test]
        case ast.For(_, items):
            return items, [items]
        case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops):
            return node, [loop.iter for loop in loops]
        case ast.Call(function, arguments, options):
            owner = function.value if isinstance(function, ast.Attribute) else function
            return node, [owner, *arguments, *(option.value for option in options)]
        case ast.Subscript(value, index, ast.Store()):
            return node, [value, index, getattr(around[-2], "value", None)]
        case ast.Tuple(_, ast.Store()) | ast.List(_, ast.Store()):
            return node, [getattr(around[-2], "value", getattr(around[-2], "iter", None))]
        case ast.Name():
            return node, []
    return node, [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _about(node: Any, frame: FrameType) -> str:
    node = node.value if isinstance(node, ast.Starred) else node
    if node is None or isinstance(node, ast.Constant | ast.Slice | ast.GeneratorExp):
        return ""
    calls = map(called, ast.walk(node))
    if any(name in _CHANGING_CALLS or name.endswith("_") for name in calls):
        return ""  # Evaluating it again would give another value.
    if re.search(r"\.(to|cuda)\(|device=", ast.unparse(node)):
        return ""  # Outside its probe it would meet this computer's real devices.
    if not variables_of(frame) and frame.f_code.co_nlocals:
        return ""
    text = ast.unparse(node)
    try:
        value = eval(text, frame.f_globals | variables_of(frame))
        description = describe(value)
    except Exception:
        return ""
    is_tool = isinstance(value, ModuleType | type) or inspect.isroutine(value)
    if description == text or (is_tool and _is_named(node, value)):
        return ""
    text = text if len(text) <= LONGEST_OPERAND else f"{text[: LONGEST_OPERAND - 3]}..."
    return f"{text} is {description}"


def _is_named(node: ast.expr, tool: Any) -> bool:
    return isinstance(tool, ModuleType) or getattr(node, "id", "") == tool.__name__


def describe(value: Any, depth: int = 1) -> str:
    torch = sys.modules.get("torch")
    if isinstance(value, np.ndarray):
        dtype = "" if value.dtype == np.float64 else f" and dtype {value.dtype}"
        return f"an array of shape {value.shape}{dtype}"
    if torch and isinstance(value, torch.Tensor):
        dtype = str(value.dtype).removeprefix("torch.")
        return f"a tensor of shape {tuple(value.shape)} and dtype {dtype}"
    if torch and isinstance(value, torch.nn.Linear):
        return f"a Linear layer with {value.in_features} inputs and {value.out_features} outputs"
    if isinstance(value, float | np.floating):
        return f"the float {value:.4g}"
    if value is None or isinstance(value, int | np.integer | np.bool_):
        return str(value)[:LONGEST_OPERAND]
    if isinstance(value, list | tuple):
        kind = f"a {type(value).__name__} of {len(value)} item{'s' * (len(value) != 1)}"
        if len(value) <= 6 and all(type(item) is int for item in value):
            return f"the {type(value).__name__} {value}"
        return f"{kind}, the first {describe(value[0], 0)}" if depth else kind
    if isinstance(value, type):
        return f"the class {value.__name__} itself"
    if callable(value) and hasattr(value, "__name__"):
        return "a function"
    return "text" if isinstance(value, str) else f"an object of type {type(value).__name__}"
