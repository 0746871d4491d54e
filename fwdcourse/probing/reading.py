"""What can be told from an answer's code and variables, without knowing what is right."""

import ast
import dis
import inspect
from types import CodeType, FunctionType
from typing import Any

from fwdcourse.probing.plain import Opaque, plain
from fwdcourse.probing.program import Program
from fwdcourse.probing.records import Place
from fwdcourse.probing.source import LOOPS, called, nodes_of, place_of

# These return a new value, and change nothing.
_PURE = {
    *("reshape", "astype", "ravel", "flatten", "squeeze", "unsqueeze", "transpose", "copy"),
    *("maximum", "clip", "delete", "concatenate", "vstack", "hstack", "column_stack", "array"),
    *("asarray", "float", "double", "detach", "numpy", "view", "sorted", "abs", "exp", "relu"),
}


def is_stub(answer: Any) -> bool:
    if not isinstance(answer, FunctionType):
        return False
    code = answer.__code__
    return code.co_names == ("NotImplementedError",) and not any(
        step.opname.startswith(("STORE", "RETURN")) for step in dis.get_instructions(code)
    )


def parameters(answer: Any) -> tuple[str, ...]:
    if not isinstance(answer := inspect.unwrap(answer), FunctionType):
        return ()
    return answer.__code__.co_varnames[: answer.__code__.co_argcount]


def unused_parameters(answer: Any) -> list[str]:
    if not (names := parameters(answer)):
        return []
    used = {
        name
        for step in dis.get_instructions(inspect.unwrap(answer))
        if "LOAD_FAST" in step.opname or step.opname in ("LOAD_DEREF", "LOAD_CLOSURE")
        for name in (step.argval if isinstance(step.argval, tuple) else (step.argval,))
    }
    return [name for name in names if name not in used]


def stray_variable(answer: Any) -> str:
    """A global array or list that the answer reads although it never reads some argument."""
    if not isinstance(answer, FunctionType):
        return ""
    required = parameters(answer)[: answer.__code__.co_argcount - len(answer.__defaults__ or ())]
    if set(required).isdisjoint(unused_parameters(answer)):
        return ""
    for step in dis.get_instructions(answer):
        value = answer.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        if value is not None and not isinstance(plain(value), Opaque):
            return str(step.argval)
    return ""


def lasting_variables(answer: Any) -> dict[str, Any]:
    """A copy of the default arguments and of the notebook's variables that the answer names."""
    defaults = reversed(getattr(answer, "__defaults__", None) or ())
    variables = dict(zip(reversed(parameters(answer)), defaults, strict=False))
    return {name: plain(value) for name, value in (Program(answer).data | variables).items()}


def flaw(program: Program) -> tuple[str, Place]:
    """The first piece of code that can hardly be what was meant, with its kind of change."""
    for file, definition in zip(program.files, program.tree.body, strict=False):
        for node in ast.walk(definition):
            match node:
                case ast.Expr(value) if _is_pure(value):
                    return "discarded", place_of(file, node)
                case ast.Assign([ast.Name(), ast.Name(), *_], ast.List([])):
                    return "shared", place_of(file, node)
                case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(_, "nan")]):
                    return "nan", place_of(file, node)
                case ast.FunctionDef(body=[*_, ast.For() as loop, ast.Return(ast.Name(name))]):
                    if line := _only_overwrites(loop, name):
                        return "last turn", place_of(file, line)
                case ast.For(body=body) if last := next(filter(_always_returns, body), None):
                    if not any(isinstance(inner, ast.Continue) for inner in ast.walk(node)):
                        kind = "either way" if isinstance(last, ast.If) else "one turn"
                        return kind, place_of(file, last)
    return "", Place()


def unmet_condition(code: CodeType, line: int) -> tuple[Any, Any] | None:
    """The one loop that searches for a result, and its test, if the function left elsewhere."""
    lines = {number for *_, number in code.co_lines()}
    searches = [
        (loop, test)
        for loop in nodes_of(code.co_filename)
        if isinstance(loop, LOOPS) and loop.lineno in lines
        for test in loop.body
        if isinstance(test, ast.If) and isinstance(test.body[0], ast.Return)
    ]
    if len(searches) != 1 or line == searches[0][1].body[0].lineno:
        return None
    return searches[0][0], searches[0][1].test


def ending(code: CodeType, line: int) -> tuple[str, Place]:
    """How a function that was left on this line came to its end, as `Review` tells it."""
    file = code.co_filename
    statements = [node for node in nodes_of(file) if isinstance(node, ast.stmt)]
    for function in (node for node in statements if isinstance(node, ast.FunctionDef)):
        if function.name == code.co_name and function.lineno <= line <= (function.end_lineno or 0):
            returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
            if not returns:
                return "absent", Place()
            match [node for node in statements if node.lineno == line]:
                case [ast.Return() as node]:
                    return "ran", place_of(file, node)
                case [node] if not isinstance(node, ast.With):  # A return passes through its with.
                    return "missed", place_of(file, max(returns, key=lambda node: node.lineno))
    return "", Place()


def _only_overwrites(loop: ast.For, name: str) -> ast.stmt | None:
    """The line that sets a variable on every turn, if nothing else in the loop uses it."""
    nodes = list(ast.walk(loop))
    uses = [node for node in nodes if getattr(node, "id", "") == name]
    if any(isinstance(node, ast.Break) for node in nodes):
        return None
    return next((line for line in loop.body if getattr(line, "targets", None) == uses), None)


def _always_returns(node: ast.stmt) -> bool:
    if isinstance(node, ast.If) and node.orelse:
        return _always_returns(node.body[-1]) and _always_returns(node.orelse[-1])
    return isinstance(node, ast.Return)


def _is_pure(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.BinOp | ast.Compare | ast.Attribute)
    if len(node.args) > 2 or any(option.arg in ("out", "inplace") for option in node.keywords):
        return ast.unparse(node.func) in ("np.delete", "np.insert")
    return called(node) in _PURE or ast.unparse(node.func) == "np.append"
