"""Change the model answers one step at a time, and list the mutants that keep every point.

Run `python -m tests.questions.mutate [PREFIX ...]`, such as `05`. A survivor either means the
same as the model answer or shows a gap in the cases.
"""

import ast
import copy
import signal
import sys

from fwdcourse.questions import assignments
from tests.questions.course import exercises_of

CPU_SECONDS = 3

OPERATORS = {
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


class TooSlow(BaseException):
    pass


def replacements(node):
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


def mutants(source):
    """The source of each program that differs from this one in a single place."""
    tree = ast.parse(source)
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            for index, child in enumerate(value if isinstance(value, list) else [value]):
                for replacement in replacements(child):
                    changed = replacement
                    if isinstance(value, list):
                        changed = copy.copy(value)
                        changed[index] = replacement
                    setattr(parent, field, changed)
                    mutant = ast.unparse(tree)
                    setattr(parent, field, value)
                    yield mutant


def survives(exercise, source):
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        function = exercise.define(source)
        return all(
            exercise.verdict(function, check.part, seed).passed
            for check in exercise.checks
            for seed in (0, check.hidden_seed)
        )
    except TooSlow:
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def too_slow(*_):
    raise TooSlow


def main(prefixes):
    signal.signal(signal.SIGPROF, too_slow)
    tried = survived = 0
    for assignment in (name for name in assignments() if name.startswith(prefixes)):
        for name, exercise in exercises_of(assignment).items():
            original = ast.unparse(ast.parse(exercise.model_answer))
            for mutant in sorted(set(mutants(original)) - {original}):
                tried += 1
                if survives(exercise, mutant):
                    survived += 1
                    lines = zip(original.splitlines(), mutant.splitlines(), strict=True)
                    old, new = next(pair for pair in lines if pair[0] != pair[1])
                    print(f"{assignment} {name}\n  - {old.strip()}\n  + {new.strip()}")
    print(f"{survived} of {tried} mutants survive.")


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or "")
