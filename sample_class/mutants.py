"""Programs that differ from a given one in a single place."""

import ast
from collections.abc import Iterator

OPERATORS: dict[type, list[type[ast.AST]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.MatMult: [ast.Mult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
OPPOSITES = {
    one: other
    for pair in ["max min", "maximum minimum", "argmax argmin", "any all", "zeros ones", "sum mean"]
    for one, other in (pair.split(), pair.split()[::-1])
}


def replacements(node: object) -> Iterator[ast.AST]:
    """What could stand in the place of one node."""
    for operator in OPERATORS.get(type(node), []):
        yield operator()
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
        if isinstance(node.op, ast.MatMult | ast.Sub | ast.Div):
            yield ast.BinOp(node.right, node.op, node.left)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    elif isinstance(node, ast.Attribute) and node.attr in OPPOSITES:
        yield ast.Attribute(node.value, OPPOSITES[node.attr], node.ctx)
    elif isinstance(node, ast.Name) and node.id in ("max", "min", "any", "all"):
        yield ast.Name(OPPOSITES[node.id], node.ctx)
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        yield node.value
    elif isinstance(node, ast.Call):
        for dropped in node.keywords:
            yield ast.Call(node.func, node.args, [k for k in node.keywords if k is not dropped])


def mutants(source: str) -> Iterator[str]:
    tree = ast.parse(source)
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            for index, child in enumerate(value if isinstance(value, list) else [value]):
                for replacement in replacements(child):
                    changed: object = replacement
                    if isinstance(value, list):
                        changed = [*value[:index], replacement, *value[index + 1 :]]
                    setattr(parent, field, changed)
                    mutant = ast.unparse(tree)
                    setattr(parent, field, value)
                    yield mutant
