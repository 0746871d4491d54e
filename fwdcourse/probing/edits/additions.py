"""Edits that bring in something which the code lacks. Each function is one rank."""

import ast
from collections.abc import Iterator

from fwdcourse.probing.edits.trees import SUMS, Change, Site, altered, assignment, filled, stored
from fwdcourse.probing.source import LOOPS, called, names_in

# For each kind, templates by the sort of value that they suit.
_Wrappers = dict[str, dict[str, list[str]]]
_ADJUSTMENTS: _Wrappers = {
    "shape": {"array": ["_[:, None]", "_[None]", "_.reshape(-1)"], "matrix": ["_[:, 0]"]},
    "orientation": {"matrix": ["_.T"]},
    "number type": {"numpy": ["_.astype(float)"], "tensor": ["_.float()"]},
    "copy": {"sequence": ["_.copy()"], "tensor": ["_.clone()"]},
    "list": {"list": ["_np.array(_)"]},
    "items": {"sequence": ["_[:-1]", "_[1:]", "_[::-1]", "_[0]", "_[-1]"]},
    "sign": {"numeric": ["-_"]},
    "condition": {"truth": ["~_"]},
    "off by one": {"integer": ["_ + 1", "_ - 1"]},
    "each by one": {"integers": ["_ + 1", "_ - 1"]},
    "tuple": {"integer": ["(_,)"]},
}
_STEPS: _Wrappers = {
    "negative": {"numeric": ["abs(_)", "_np.maximum(_, 0)"]},
    "power": {"numeric": ["_ ** 2", "_ ** 0.5"]},
    "factor": {"numeric": ["_ * 2", "_ / 2"]},
    "rounding": {"scalar": ["int(_)", "int(_np.ceil(_))"]},
    "count": {"sequence": ["len(_)"], "array": ["_.shape"]},
    "combine": {
        "sequence": ["_np.sum(_)"],
        "matrix": ["_.sum(-1)"],
        "truth": ["_.all()", "_.any()"],
    },
    "step": {
        "numeric": ["_np.log(_)", "_np.exp(_)", "1 - _", "1 / _", "_ / (1 - _)"],
        "array": ["_np.linalg.norm(_)"],
        "tensor": ["_.sigmoid()", "_.softmax(-1)"],
    },
}
_COMPUTED = (ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.Compare, ast.ListComp)


def substitutions(site: Site) -> Iterator[Change]:
    """Another variable in place of one or of a fixed number, or the other end of a sequence."""
    node, parent, path, variables = site
    match node:
        case ast.Name(name) if path[-1] == "func" and name not in variables:
            return
        case ast.Name(name) if name in variables or not isinstance(parent, ast.Attribute):
            kind = "variable" if name in variables else "outside"
            yield from (Change(kind, node, altered(node, id=v)) for v in variables if v != name)
        case ast.Constant(int() | float()) if not isinstance(node.value, bool):
            # A variable that is in the same sum already would only cancel a part of it.
            beside = names_in(parent) if _operator(parent) in SUMS else []
            others = (v for v in variables if v not in beside)
            yield from (Change("fixed", node, v, ((v, "scalar"),)) for v in others)
        case ast.Slice(lower, upper) if bool(lower) != bool(upper):
            end = filled("-_", lower or upper)
            mark = parent if isinstance(parent, ast.Subscript) else node
            yield Change("items", mark, altered(node, lower=upper and end, upper=lower and end))


def adjustments(site: Site) -> Iterator[Change]:
    yield from _wrapped(site, _ADJUSTMENTS)
    if site.path[-1] == "slice" and _is_value(site):
        yield Change("no mask", site.node, "_ > 0", ((site.node, "integers"),))
    if isinstance(site.node, ast.FunctionDef) and isinstance(last := site.node.body[-1], LOOPS):
        for value in "0", "True", "False", *site.variables:
            ending = ast.copy_location(ast.Return(filled(value, last)), last)
            yield Change("ending", last, altered(site.node, body=[*site.node.body, ending]))
    if isinstance(loop := site.node, LOOPS):
        changing = stored(loop)
        read = [n for line in loop.body for n in ast.walk(line) if isinstance(n, ast.Name)]
        for name in (v for v in site.variables if v not in changing):
            for mark in [node for node in read if node.id == name][:1]:
                for value in (f"{v}{index}" for v in changing for index in ("", "[0]", "[0][0]")):
                    body = [*loop.body, assignment(name, filled(value, mark))]
                    yield Change("stale", mark, altered(loop, body=body))


def steps(site: Site) -> Iterator[Change]:
    yield from _wrapped(site, _STEPS)
    if _is_value(site):
        for v in site.variables:
            yield Change("step", site.node, f"{v}(_)", ((site.node, "array"), (v, "function")))


def terms(site: Site) -> Iterator[Change]:
    if _is_value(site) and not isinstance(site.parent, ast.Attribute):
        # A term does the same wherever it joins a sum, and so does a factor in a product.
        signs = "*/" * (not _is_factor(site)) + "+-" * (_operator(site.parent) not in SUMS)
        for v in site.variables:
            numbers = (site.node, "numeric"), (v, "numeric")
            yield from (Change("term", site.node, f"_ {sign} {v}", numbers) for sign in signs)


def replacements(site: Site) -> Iterator[Change]:
    """Another value altogether, in place of an expression."""
    node = site.node
    is_number = isinstance(node, ast.Constant) and type(node.value) is int
    if not (is_number or _is_value(site)):
        return
    if called(node) == "std" or "mean" in called(node):
        data = node.args[0] if node.args else getattr(node.func, "value", node)
        yield Change("function", node, filled("(_ ** 2).mean() ** 0.5", data))
    for v in site.variables:
        kind = "fixed" if is_number else "value"
        for size, sort in (f"len({v})", "sequence"), (f"{v}.shape[1]", "matrix"):
            yield Change(kind, node, size, ((node, "integer"), (v, sort)))
        if isinstance(node, ast.Name):
            for item in f"{v}[0]", f"{v}[-1]":
                yield Change("variable", node, item, ((node, "any"), (v, "list")))
        elif not is_number and v not in names_in(node)[:1]:
            yield Change("value", node, v, ((node, "any"),))


def _wrapped(site: Site, wrappers: _Wrappers) -> Iterator[Change]:
    if _is_value(site):
        for kind, by_sort in wrappers.items():
            if kind in ("sign", "factor", "off by one", "each by one") and _is_factor(site):
                continue
            if kind == "copy" and isinstance(site.parent, ast.Attribute | ast.BinOp):
                continue  # What matters is whether the result is a copy.
            for sort, templates in by_sort.items():
                yield from (Change(kind, site.node, t, ((site.node, sort),)) for t in templates)


def _operator(node: ast.AST) -> type | None:
    return type(node.op) if isinstance(node, ast.BinOp) else None


def _is_factor(site: Site) -> bool:
    return _operator(site.parent) in (ast.Mult, ast.Div)


def _is_value(site: Site) -> bool:
    node = site.node
    if not (isinstance(node, _COMPUTED) or getattr(node, "id", "") in site.variables):
        return False
    written = site.parent if site.path[-1] == "value" else node
    is_target = any(
        isinstance(getattr(n, "ctx", None), ast.Store | ast.Del) for n in (node, written)
    )
    return not (is_target or site.path[-1] == "func" or isinstance(site.parent, ast.Expr))
