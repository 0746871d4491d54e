"""Edits that change or remove something that the code has."""

import ast
import math
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from fwdcourse.probing.edits.trees import SUMS, Change, Path, Site, altered, assignment, filled
from fwdcourse.probing.source import LOOPS, called, names_in

# A kind, a mark and a new node or template, as in `Change`.
_Found = Iterator[tuple[str, Any, Any]]

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.MatMult, ast.Add, ast.Div, ast.Pow],
    ast.MatMult: [ast.Mult],
    ast.Div: [ast.FloorDiv, ast.Mult, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
_STRICTNESS: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_REDUCTIONS = "sum|mean|a?max|a?min|any|all|argmax|argmin|norm|count_nonzero|prod|var|std"
_TAKE_AXIS = "concatenate|stack|cat|delete|append|squeeze|softmax|diff|cumsum|insert|.*split"
_CONFUSED = [
    group.split()
    for group in (
        *("sum mean max min prod", "sum len", "sum cumsum", "max maximum", "min minimum"),
        *(
            "maximum minimum",
            "argmax argmin max",
            "any all",
            "floor ceil round",
            "int round",
            "isnan isinf isfinite",
        ),
        *("hstack vstack column_stack stack concatenate array", "cat stack", "append extend"),
        *("zeros ones empty", "zeros_like ones_like empty_like", "exp log log2 log10 log1p"),
        *("sqrt square abs sign", "dot outer multiply", "sigmoid softmax log_softmax tanh relu"),
        *("ReLU Sigmoid Tanh LeakyReLU GELU", "where flatnonzero nonzero argwhere", "tile repeat"),
        *("array_equal allclose", "float double long", "size ndim", "reshape transpose"),
        *("softplus logsigmoid relu", "process_time perf_counter", "in_features out_features"),
        *(
            "tril triu",
            "tril_indices triu_indices",
            "var std",
            "nanmean mean",
            "nanmax max",
            "hsplit vsplit",
            "sorted list",
        ),
    )
]
_OFTEN_ROUNDED = (math.e, math.pi, math.sqrt(2), math.sqrt(2 / math.pi), math.log(2))
# Options that a call may lack or have wrong: a pattern for its name, a kind, and the options.
_OPTIONS = [
    (f"{_REDUCTIONS}|{_TAKE_AXIS}", "axis", ["axis=0", "axis=1", "axis=-1"]),
    (_REDUCTIONS, "shape", ["keepdims=True"]),
    (_REDUCTIONS, "axis", ["axis=0, keepdims=True", "axis=1, keepdims=True"]),
    (".*_like|array|asarray|zeros|full|prod", "number type", ["dtype=float"]),
    ("(?i).*(loss|entropy).*", "default", ["reduction='none'"]),
    ("isclose|allclose", "tolerance", ["atol=0", "atol=1e-6", "atol=1e-4", "rtol=0"]),
    ("linspace", "default", ["endpoint=False"]),
    ("reshape|ravel|flatten", "reading order", ["order='F'"]),
    ("max|min", "tuples", ["key=sum"]),
]
# What it means to do without a call, where more can be said than that it is needless.
_WITHOUT = {
    **dict.fromkeys(("clip", "clamp"), "clip"),
    **dict.fromkeys(("round", "around"), "round"),
    **dict.fromkeys(
        ["astype", "int", "float", "long", "half", "float32", "float16"], "number type"
    ),
    "squeeze": "squeeze",
}


def changes(site: Site) -> Iterator[Change]:
    for kind, mark, new in _changes(*site):
        # An index is hard to recognise alone, and a function may be right but wrongly fed.
        widen = mark is getattr(site.parent, "func" if kind == "function" else "slice", None)
        yield Change(kind, site.parent if widen and not isinstance(mark, ast.Call) else mark, new)


def _changes(node: Any, parent: Any, path: Path, variables: list[str]) -> _Found:
    for field in "body", "orelse":
        if isinstance(getattr(node, field, None), list):
            for kind, mark, block in _block_changes(getattr(node, field)):
                yield kind, mark, altered(node, **{field: block})
    if isinstance(node, ast.If | ast.IfExp):
        for text in "not _", "True", "False":
            yield "condition", node.test, altered(node, test=filled(text, node.test))
        if isinstance(tested := getattr(node.test, "operand", node.test), ast.Name):
            exact = "_ is not None" if tested is node.test else "_ is None"
            yield "truth", node.test, altered(node, test=filled(exact, tested))
    match node:
        case ast.BinOp():
            yield from _arithmetic_changes(node)
        case ast.Call():
            yield from _call_changes(node, variables)
        case ast.comprehension(ifs=[test]):
            yield "condition", test, altered(node, ifs=[])
        case ast.Compare(left, ops):
            if len(ops) == 1 and isinstance(ops[0], ast.Lt | ast.GtE):
                at_zero = "_ <= 0" if isinstance(ops[0], ast.Lt) else "_ > 0"
                # Unless the other side is 0 already, this edit replaces it too.
                kind = "comparison" if ast.unparse(node.comparators[0]) == "0" else "limit"
                yield kind, node, filled(at_zero, left)
            for n, old in enumerate(ops):
                for new in (new for new in _COMPARISONS if not isinstance(old, new)):
                    yield "comparison", node, altered(node, ops=[*ops[:n], new(), *ops[n + 1 :]])
            if len(ops) > 1:
                strict = [_STRICTNESS.get(type(op), type(op))() for op in ops]
                yield "comparison", node, altered(node, ops=strict)
            if not isinstance(parent, ast.If | ast.IfExp | ast.BoolOp | ast.comprehension):
                yield "mask", node, altered(filled("_ * 1", node), right=left)
        case ast.BoolOp(op, values):
            yield "joining", node, altered(node, op=ast.Or() if type(op) is ast.And else ast.And())
            for value in values:
                yield "condition", node, value
        case ast.UnaryOp(op, operand):
            yield "sign" if isinstance(op, ast.USub) else "condition", node, operand
        case ast.Constant(None) if isinstance(parent, ast.Return):
            yield "value", node, "0"
        case ast.Constant(bool(value)):
            yield "setting", parent if isinstance(parent, ast.keyword) else node, str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from _number_changes(node, value, parent, path)
        case ast.Constant(str(text)) if not isinstance(parent, ast.Expr):
            for one, other in ("1", "2"), ("2", "1"), ("weight", "bias"), ("bias", "weight"):
                yield from [("key", node, repr(text.replace(one, other)))] * (one in text)
        case ast.Slice(lower, upper):
            for bound in [None] if lower else [filled("1", node)]:
                yield "items", node, altered(node, lower=bound)
            for bound in [None] if upper else [filled("-1", node)]:
                yield "items", node, altered(node, upper=bound)
        case ast.Subscript(value, index, ctx):
            if isinstance(ctx, ast.Load) and _is_data(value, variables):
                kind = "items" if isinstance(index, ast.Slice) else "index"
                adds_axis = re.search("None|newaxis", ast.unparse(index))
                yield "shape" if adds_axis else kind, node, value
            if not isinstance(index, ast.Slice | ast.Tuple):
                column = ast.Tuple([ast.copy_location(ast.Slice(), index), index], ast.Load())
                yield "orientation", node, altered(node, slice=ast.copy_location(column, index))
        case ast.Attribute(value, "T"):
            yield "orientation", node, value
        case ast.Attribute(_, name):
            yield from (("function", node, altered(node, attr=new)) for new in _confused_with(name))
        case ast.Name(name) if path[-1] == "func" and name not in variables:
            yield from (("function", node, new) for new in _confused_with(name))
        case ast.Tuple(items) | ast.List(items):
            yield from (("item order", node, altered(node, elts=new)) for new in _swaps(items))
            for item in (item for item in items if isinstance(item, ast.Call)):
                yield "needless", item, altered(node, elts=[e for e in items if e is not item])
        case ast.AugAssign(ast.Name(name) as target, op, value):
            yield "accumulate", node, ast.copy_location(ast.Assign([target], value), node)
            result = ast.copy_location(ast.BinOp(filled(name, node), op, value), node)
            yield "in place", node, ast.copy_location(ast.Assign([target], result), node)
            yield "spread", node, altered(node, value=filled("[_]", value))
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            added = ast.AugAssign(target, ast.Add(), value)
            yield "accumulate", node, ast.copy_location(added, node)
        case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "insert"))) if _is_data(
            owner, variables
        ):
            pass  # A list's methods have no result to keep.
        case ast.Expr(value) if not isinstance(value, ast.Constant) and called(value) != "print":
            for name in (name for name in names_in(value) if name in variables):
                yield "discarded", node, assignment(name, value)
    # These come last, because `- 1` that should go can also be mended by making it `* 1`.
    for operator in _OPERATORS.get(type(getattr(node, "op", None)), []):
        if operator is not ast.Pow or isinstance(getattr(node, "right", None), ast.Constant):
            yield "operator", node, altered(node, op=operator())


def _arithmetic_changes(node: ast.BinOp) -> _Found:
    left, right = node.left, node.right
    if not isinstance(node.op, ast.Add | ast.Mult):
        yield "order", node, altered(node, left=right, right=left)
    if isinstance(node.op, ast.Add):
        yield "operator", node, altered(filled("max()", node), args=[left, right])
        if isinstance(left, ast.List) or isinstance(right, ast.List):
            yield "unjoined", node, altered(filled("_np.append()", node), args=[left, right])
    if isinstance(node.op, ast.FloorDiv):
        yield "rounding", node, filled("-_", altered(node, left=filled("-_", left)))
    for kept, dropped in (left, right), (right, left):
        value = getattr(dropped, "value", None)
        tiny = isinstance(value, float) and value < 0.01
        if value == 1 and dropped is right and isinstance(node.op, SUMS):
            yield "off by one", node, kept
        else:
            yield "epsilon" if tiny else "needless", dropped, kept
    if isinstance(left, ast.BinOp):
        yield "brackets", node, altered(left, right=altered(node, left=left.right))
        folds = isinstance(left.left, ast.Constant) and isinstance(right, ast.Constant)
        if isinstance(left.op, SUMS) != isinstance(node.op, SUMS) and not folds:
            yield "sequence", node, altered(left, left=altered(node, left=left.left))
    if isinstance(right, ast.BinOp):
        yield "brackets", node, altered(right, left=altered(node, right=right.left))
    if isinstance(left, ast.Call) and left.args:
        inside = [altered(node, left=left.args[0]), *left.args[1:]]
        yield "brackets", node, altered(left, args=inside)


def _call_changes(node: ast.Call, variables: list[str]) -> _Found:
    name, arguments, options = called(node), node.args, node.keywords
    kind = _WITHOUT.get(name, "needless")
    if name in ("max", "min", "maximum", "minimum") and len(arguments) == 2:
        if any(isinstance(argument, ast.Constant) for argument in arguments):
            kind = "clip"
        else:
            yield "function", node, altered(filled("_ + 1", arguments[0]), right=arguments[1])
    for argument in arguments[:2]:
        if not isinstance(argument, ast.Starred | ast.Constant):
            yield kind, node, argument
    if isinstance(node.func, ast.Attribute) and _is_data(node.func.value, variables):
        yield kind, node, node.func.value
    yield from (("order", node, altered(node, args=new)) for new in _swaps(arguments))
    if arguments and isinstance(inner := arguments[-1], ast.BinOp):
        outside = altered(inner, left=altered(node, args=[*arguments[:-1], inner.left]))
        yield "brackets", node, outside
    if arguments and isinstance(inner := arguments[0], ast.Call) and inner.args:
        first = altered(node, args=[inner.args[0], *arguments[1:]])
        yield "sequence", node, altered(inner, args=[first, *inner.args[1:]])
    for option in options:
        fewer = altered(node, keywords=[other for other in options if other is not option])
        yield (
            {"dtype": "number type", "axis": "axis"}.get(str(option.arg), "setting"),
            option,
            fewer,
        )
    for pattern, kind, texts in _OPTIONS:
        for new in (filled(f"f({t})", node).keywords for t in texts if re.fullmatch(pattern, name)):
            kept = [option for option in options if all(option.arg != n.arg for n in new)]
            yield kind, node, altered(node, keywords=kept + new)
    if name == "reshape" and isinstance(node.func, ast.Attribute):
        yield "reading order", node, filled("_.T", node.func.value)
    if name == "append" and len(arguments) == 1 and isinstance(node.func, ast.Attribute):
        first = [filled("0", node), *arguments]
        yield "end", node, altered(node, func=altered(node.func, attr="insert"), args=first)
    if name.endswith("split") and len(arguments) > 1:
        cuts = filled(f"range(_, _np.shape({ast.unparse(arguments[0])})[-1], _)", arguments[1])
        yield "pieces", arguments[1], altered(node, args=[arguments[0], cuts, *arguments[2:]])
    if name in ("enumerate", "range") and len(arguments) == 1:
        one = filled("1", node)
        start = [one, *arguments] if name == "range" else [*arguments, one]
        yield "start", node, altered(node, args=start)
    if isinstance(node.func, ast.Name) and name in ("sum", "max", "min") and len(arguments) == 1:
        yield "axis", node, filled(f"_np.{name}(_, axis=-1)", arguments[0])
    if name == "len" and arguments:
        yield "function", node, filled("_np.linalg.norm(_)", arguments[0])
    if name == "range" and len(arguments) == 3:
        yield "items", node, altered(node, args=arguments[:2])
    if name == "range" and len(arguments) == 2:
        yield "start", node, altered(node, args=arguments[1:])


def _number_changes(node: Any, value: float, parent: Any, path: Path) -> _Found:
    kind, mark = "number", node
    if (
        getattr(parent, "arg", "") in ("axis", "dim")
        or re.fullmatch(_REDUCTIONS, called(parent))
        and parent.args == [node]
    ):
        kind, mark = "axis", parent
    elif "slice" in path:
        kind, mark = ("items", parent) if isinstance(parent, ast.Slice) else ("index", node)
    if isinstance(value, int):
        others = [value + 1, value - 1, -value, 0, 1, -1] + [value * 2, 0.5] * (kind == "number")
        others += [value * 10] * (value >= (100 if called(parent) == "range" else 10)) + [
            value**0.5
        ] * (value > 1)
    else:
        others = [0, 1, 0.5, -value, 1e-3, 1e-6]
        others += [value * factor for factor in (2, 0.5, 10, 0.1, 1e3, 1e-3)]
        others += _mistyped(repr(value))
        others += [exact for exact in _OFTEN_ROUNDED if math.isclose(value, exact, rel_tol=0.01)]
    # A -1 in place of a sensible 0 is most often a trick that cancels a mistake elsewhere.
    is_plain_zero = value == 0 and kind == "number" and not isinstance(parent, ast.Call)
    for new in dict.fromkeys(others):
        if new != value and not (is_plain_zero and new < 0):
            yield kind, mark, repr(new)


def _mistyped(text: str) -> Iterator[float]:
    """A long decimal with a digit doubled, dropped or swapped with the next."""
    if re.fullmatch(r"\d+\.\d{4,}", text):
        for n in range(text.index(".") + 1, len(text)):
            head, digit, next_digit, tail = text[:n], text[n], text[n + 1 : n + 2], text[n + 2 :]
            for middle in digit * 2 + next_digit, next_digit, next_digit + digit:
                yield float(head + middle + tail)


def _block_changes(block: list[Any]) -> _Found:
    for n, statement in enumerate(block):
        before, after = block[:n], block[n + 1 :]
        if not isinstance(statement, ast.Return | ast.FunctionDef | ast.ClassDef):
            kind = "special case" if isinstance(statement, ast.If) else "needless"
            yield kind, statement, before + after or [ast.copy_location(ast.Pass(), statement)]
        if after and not isinstance(after[0], ast.Return):
            yield "sequence", statement, [*before, after[0], statement, *after[1:]]
        if isinstance(statement, ast.Assign) and len(statement.targets) > 1:
            apart = [altered(statement, targets=[target]) for target in statement.targets]
            yield "shared", statement, before + apart + after
        for handler in getattr(statement, "handlers", []):
            yield "special case", statement, before + handler.body + after
        if not isinstance(statement, (*LOOPS, ast.If)):
            continue
        match statement:
            case ast.If(orelse=[ast.If(test) as other]):
                yield "elif", test, [*before, altered(statement, orelse=[]), other, *after]
        body = statement.body
        if len(body) > 1:
            yield (
                "indentation",
                body[-1],
                [*before, altered(statement, body=body[:-1]), body[-1], *after],
            )
            yield (
                "indentation",
                body[0],
                [*before, body[0], altered(statement, body=body[1:]), *after],
            )
        if after:
            yield (
                "indentation",
                after[0],
                [*before, altered(statement, body=body + after[:1]), *after[1:]],
            )
        for earlier in before:
            if isinstance(earlier, ast.Assign) and isinstance(statement, LOOPS):
                yield "reset", earlier, [*before, altered(statement, body=[earlier, *body]), *after]
        if isinstance(last := body[-1], ast.If) and [*map(type, last.orelse)] == [ast.Return]:
            shorter = altered(statement, body=[*body[:-1], altered(last, orelse=[])])
            yield "indentation", last.orelse[0], [*before, shorter, *last.orelse, *after]


def _is_data(node: ast.expr, variables: list[str]) -> bool:
    """As opposed to a part of a library, such as `np.linalg` or `np.c_`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return not isinstance(node, ast.Name) or node.id in (*variables, "self")


def _confused_with(name: str) -> list[str]:
    others = (other for group in _CONFUSED if name in group for other in group if other != name)
    return list(dict.fromkeys(others))


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(len(items))[:4], 2):
        yield [items[{i: j, j: i}.get(n, n)] for n in range(len(items))]
