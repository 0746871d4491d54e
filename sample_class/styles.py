"""The habits in which honest students differ, and the changes that disguise a copy."""

import ast
import contextlib
import random
import re
from collections.abc import Callable

Habit = Callable[[ast.AST, random.Random], ast.AST]

NAMES = "out res result tmp val total acc cur h u v t k idx item arr vec mat ans temp".split()  # noqa: SIM905
COMMENTS = (
    "compute the result",
    "check the shapes",
    "this follows the formula in the book",
    "I tried this on the example in the question",
    "not sure that this is the best way to do it",
    "TODO: tidy up",
)
REDUCTIONS = "sum", "max", "min", "mean", "argmax", "any", "all"
BLOCKS = ast.FunctionDef, ast.For, ast.While, ast.If
DEAD = (
    "unused = {}",
    "spare = [n for n in range({})]",
    "if False: print({})",
    "for _ in range({}): pass",
    "def unused(v): return v + {}",
    "assert {} < 3",
)


def _code(template: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(template.format(*(f"({ast.unparse(p)})" for p in parts)), mode="eval").body


def _product(template: str) -> Habit:
    def habit(node: ast.AST, rng: random.Random) -> ast.AST:
        match node:
            case ast.BinOp(left, ast.MatMult(), right):
                return _code(template, left, right)
        return node

    return habit


def _functions_for_methods(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.Call(ast.Attribute(array, name), arguments, keywords):
            if name in REDUCTIONS and ast.unparse(array) not in ("np", "torch"):
                return ast.Call(_code(f"np.{name}"), [array, *arguments], keywords)
    return node


def _transpose_call(node: ast.AST, rng: random.Random) -> ast.AST:
    is_transpose = isinstance(node, ast.Attribute) and node.attr == "T"
    return _code("{}.transpose()", next(ast.iter_child_nodes(node))) if is_transpose else node


def _shape_for_len(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.Call(ast.Name("len"), [array]):
            return _code("{}.shape[0]", array)
    return node


def _newaxis(node: ast.AST, rng: random.Random) -> ast.AST:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
        elements = node.slice.elts
        elements[:] = [_code("np.newaxis") if ast.unparse(e) == "None" else e for e in elements]
    return node


def _axis_by_name(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.Call(ast.Attribute(_, name), [ast.Constant() as axis]) if name in REDUCTIONS:
            return ast.Call(node.func, [], [ast.keyword("axis", axis), *node.keywords])
    return node


def _turned_round(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.Eq() as test], [right]):
            sign = {ast.Lt: ">", ast.Gt: "<", ast.Eq: "=="}[type(test)]
            return _code(f"{{}} {sign} {{}}", right, left)
    return node


def _loop_for_comprehension(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.FunctionDef(body=[*_, ast.Return(ast.ListComp(item, [loop]))]) if not loop.ifs:
            target, items, each = map(ast.unparse, (loop.target, loop.iter, item))
            lines = f"found = []\nfor {target} in {items}: found.append({each})\nreturn found"
            node.body[-1:] = ast.parse(lines).body
    return node


def _named_result(node: ast.AST, rng: random.Random) -> ast.AST:
    if isinstance(node, ast.FunctionDef) and isinstance(last := node.body[-1], ast.Return):
        value = ast.unparse(last.value or ast.Constant(None))
        node.body[-1:] = ast.parse(f"returned = {value}\nreturn returned").body
    return node


def _named_step(node: ast.AST, rng: random.Random) -> ast.AST:
    """Give one operand or argument a line of its own."""
    if isinstance(node, BLOCKS):
        n, name = rng.randrange(len(node.body)), f"step{rng.randrange(1000)}"
        line = ast.unparse(node.body[n])
        inner = [e for e in ast.walk(node.body[n]) if isinstance(e, ast.Call | ast.BinOp)]
        is_plain = isinstance(node.body[n], ast.Assign | ast.AugAssign | ast.Return | ast.Expr)
        if inner and is_plain and not re.search(r"\b(for|lambda|if|and|or)\b", line):
            step = ast.unparse(rng.choice(inner))
            with contextlib.suppress(SyntaxError):
                lines = f"{name} = {step}\n{line.replace(step, name, 1)}"
                node.body[n : n + 1] = ast.parse(lines).body
    return node


def _reordered(node: ast.AST, rng: random.Random) -> ast.AST:
    """Swap neighbouring assignments of which neither mentions what the other sets."""
    lines = node.body if isinstance(node, BLOCKS) else []
    for n in range(len(lines) - 1):
        match lines[n : n + 2]:
            case ast.Assign([first]) as a, ast.Assign([second]) as b:
                if not (_names(first) & _names(b) or _names(second) & _names(a)):
                    lines[n : n + 2] = b, a
    return node


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _spelt_out(node: ast.AST, rng: random.Random) -> ast.AST:
    match node:
        case ast.AugAssign(ast.Name(name) as target, operator, value):
            return ast.parse(f"{name} = {ast.unparse(ast.BinOp(target, operator, value))}").body[0]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            if not _names(node.targets[0]) & _names(node.value):
                pairs = zip(map(ast.unparse, targets), map(ast.unparse, values), strict=True)
                return ast.parse("\n".join(map(" = ".join, pairs)))
    return node


def _dead_code(node: ast.AST, rng: random.Random) -> ast.AST:
    if isinstance(node, (*BLOCKS, ast.Module)) and rng.random() < 0.6:
        n = rng.randrange(len(node.body))
        node.body[n:n] = ast.parse(rng.choice(DEAD).format(rng.randrange(3))).body
    return node


def _opening(line: str) -> Habit:
    def habit(node: ast.AST, rng: random.Random) -> ast.AST:
        if isinstance(node, ast.FunctionDef) and node.args.args:
            node.body[:0] = ast.parse(line.format(node.args.args[0].arg)).body
        return node

    return habit


# Each with the share of a class that has it.
HABITS: dict[Habit, float] = {
    _product("np.dot({}, {})"): 0.25,
    _product("np.matmul({}, {})"): 0.1,
    _functions_for_methods: 0.4,
    _transpose_call: 0.08,
    _shape_for_len: 0.3,
    _newaxis: 0.2,
    _axis_by_name: 0.7,
    _turned_round: 0.15,
    _loop_for_comprehension: 0.45,
    _named_result: 0.35,
    _named_step: 0.6,
    _opening("{0} = np.asarray({0})"): 0.12,
    _opening("{0} = np.array({0}, dtype=float)"): 0.04,
    _opening("print({0})"): 0.05,
    _opening("'Works out the answer from {0}.'"): 0.2,
}
# Each with the share of copiers who use it.
DISGUISES: dict[Habit, float] = {
    _spelt_out: 0.3,
    _reordered: 0.5,
    _named_result: 0.3,
    _named_step: 0.5,
    _turned_round: 0.2,
    _dead_code: 0.4,
    _opening("unused = len([{0}])"): 0.1,
    _opening("'My own.'"): 0.5,
    _product("np.matmul({}, {})"): 0.05,
}


def restyled(source: str, habits: list[Habit], rng: random.Random, taste: int | None) -> str:
    """With these habits, new names, new comments and the helpers in a new order.

    Those with the same `taste` always choose the same names and comment.
    """

    class Restyler(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            node = self.generic_visit(node)
            for habit in habits:
                node = habit(node, rng)
            return node

    tree = ast.parse(source)
    Restyler().visit(tree)
    rng = rng if taste is None else random.Random(taste)
    _rename(tree, rng)
    if all(isinstance(line, ast.FunctionDef) for line in tree.body):
        rng.shuffle(tree.body)
    lines = ast.unparse(tree).split("\n")
    if rng.random() < 0.3:
        lines.insert(rng.randrange(len(lines)), f"    # {rng.choice(COMMENTS)}")
    return rng.choice(["\n", "\n\n"]).join(lines)


def _rename(tree: ast.Module, rng: random.Random) -> None:
    functions = [line for line in tree.body if isinstance(line, ast.FunctionDef)]
    nodes = [node for function in functions for node in ast.walk(function)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {function.name for function in functions} & {name.id for name in names}
    free = [name + end for name in NAMES for end in ("_", "_1", "_2")]
    new = dict(zip(sorted(own), rng.sample(free, len(own)), strict=True))
    for name in names:
        name.id = new.get(name.id, name.id)
    for function in functions:
        function.name = new.get(function.name, function.name)
