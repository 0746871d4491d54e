"""What an answer has that a copy of it would keep. The code is only parsed, and never run."""

import ast
import re
import warnings
from typing import Any, NamedTuple

PHRASE = 6  # Words in a row, of a comment or a written answer.
LONGEST = 20_000  # Characters of code. More would be slow to read, and is compared as text.


class Traits(NamedTuple):
    """Sets of hashes, which mean nothing outside this process."""

    text: frozenset[int] = frozenset()  # The whole answer, but for its spacing.
    shape: frozenset[int] = frozenset()  # The steps, and which of them have a line of their own.
    steps: frozenset[int] = frozenset()  # What is worked out, however it is named or arranged.
    pieces: frozenset[int] = frozenset()  # Each expression and statement.
    phrases: frozenset[int] = frozenset()
    mistakes: frozenset[int] = frozenset()
    habits: frozenset[int] = frozenset()  # Each method, operator and kind of statement.


KINDS = (  # What to call each of those when two answers share it.
    "the same text",
    "the same code after renaming",
    "the same steps",
    "some unusual code",
    "some of the same wording",
    "the same mistake",
)


def traits_of(source: str, written: bool = False, stub: str = "") -> Traits:
    """`stub` is the cell as it was released, which names the things that are asked for."""
    prose = source if written else " ".join(re.findall(r"#(.*)", source))
    words = re.findall(r"\w+", prose.lower())
    phrases = frozenset(map(hash, zip(*(words[n:] for n in range(PHRASE)), strict=False)))
    traits = Traits(frozenset([hash("".join(source.split()))]), phrases=phrases)
    if written or len(source) > LONGEST:
        return traits
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        reader = _Reader()
        steps = reader.cell(module.body, stub)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return traits
    shape = hash((steps, frozenset(reader.named)))
    code = map(frozenset, ([shape], [steps], reader.pieces, phrases, (), reader.habits))
    return Traits(traits.text, *code)


class _Reader:
    """Hashes code as if each variable were replaced by what it was last given.

    A variable thus counts where it is used, and one that is never used does not count at all.
    """

    def __init__(self) -> None:
        self.pieces: set[int] = set()
        self.named: set[int] = set()
        self.habits: set[int] = set()
        self._names: dict[str, int] = {}
        self._uses: list[tuple[str, int]] = []

    def cell(self, lines: list[ast.stmt], stub: str) -> int:
        # What a cell merely calls or shows is the student's own trial, and not their answer.
        effects = self._block([line for line in lines if not isinstance(line, ast.Expr)])
        asked = re.findall(r"(?m)^def (\w+)", stub) or re.findall(r"\w+", stub)
        names = self._names.keys() & asked or self._names
        return hash((*effects, *sorted(self._names[name] for name in names)))

    def _block(self, lines: list[ast.stmt], methods: bool = False) -> list[int]:
        """What the lines do besides naming values, in an order that does not depend on theirs."""
        helpers = {line.name: line for line in lines if isinstance(line, ast.FunctionDef)}
        self._names |= dict.fromkeys(helpers, 0)
        start = len(self._uses)
        end = next((n + 1 for n, line in enumerate(lines) if isinstance(line, ast.Return)), None)
        effects = [*filter(None, map(self._line, lines[:end]))]
        values = {name: self._value(helper) for name, helper in helpers.items()}
        self._names |= values
        used = (name for name in helpers if (name, 0) in self._uses[start:] or methods)
        return sorted([*effects, *(values[name] for name in used)])

    def _line(self, line: ast.stmt) -> int | None:
        match line:
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
                    pairs = zip(target.elts, [*map(self._value, value.elts)], strict=False)
                    return sum(self._bind(*pair) for pair in pairs)
                return self._bind(target, self._value(value))
            case ast.AugAssign(target, operator, value):
                return self._bind(target, self._value(ast.BinOp(target, operator, value)))
            case ast.Expr(ast.Constant() | ast.Name() | ast.Attribute() | ast.BinOp()):
                return None
            case ast.Expr(ast.Call(ast.Name("print" | "len"))) | ast.If(ast.Constant(False), _, []):
                return None
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Assert() | ast.FunctionDef():
                return None
            case ast.For(target, items):
                self._bind(target, header := self._piece("For", self._value(items)))
            case ast.If(test) | ast.While(test):
                header = self._piece(type(line).__name__, self._value(test))
            case _:
                return self._value(line)
        body, otherwise = self._branch(line.body, header), self._branch(line.orelse, header)
        return self._piece("block", header, *body, 0, *otherwise) if body or otherwise else None

    def _branch(self, lines: list[ast.stmt], header: int) -> list[int]:
        """Lines that may run any number of times, so a variable's old value may still matter."""
        before, start = dict(self._names), len(self._uses)
        effects = self._block(lines)
        for name, old in before.items():
            if (new := self._names[name]) != old:
                self._names[name] = hash((header, old, new))
                effects += [new] * ((name, old) in self._uses[start:])
        return sorted(effects)

    def _bind(self, target: ast.expr, value: int) -> int:
        """Returns the effect, which is 0 unless the target is part of something else."""
        if isinstance(target, ast.Starred):
            return self._bind(target.value, value)
        if isinstance(target, ast.Tuple | ast.List):
            return sum(self._bind(part, hash((value, n))) for n, part in enumerate(target.elts))
        if not isinstance(target, ast.Name):
            return self._piece("=", self._value(target), value)
        self._names[target.id] = value
        self.named.add(value)
        return 0

    def _value(self, node: Any) -> int:
        kind, outer = type(node), self._names
        if kind is ast.Name:
            self._uses.append((node.id, value := outer.get(node.id, hash(node.id))))
            return value
        if not getattr(node, "_fields", None):  # Such as an operator.
            return hash(kind)
        if kind is ast.Constant:
            return self._piece(repr(node.value))
        if kind is ast.Attribute or kind is ast.keyword:
            return self._piece(getattr(node, "attr", None) or node.arg, self._value(node.value))
        if kind is ast.Call and getattr(node.func, "attr", "") in ("dot", "matmul") and node.args:
            self.named.add(hash(node.func.attr))  # Its spelling is a matter of style.
            return self._piece("MatMult", *map(self._value, [node.func.value, *node.args][-2:]))
        if kind is ast.BinOp:
            parts = [self._value(node.left), self._value(node.right)]
            commutes = isinstance(node.op, ast.Add | ast.Mult)
            return self._piece(type(node.op).__name__, *(sorted(parts) if commutes else parts))
        if kind is ast.Compare and len(node.ops) == 1:
            test = type(node.ops[0]).__name__
            parts = [self._value(node.left), self._value(node.comparators[0])]
            if test.endswith("Eq") or test.startswith("Gt"):
                parts = sorted(parts) if test.endswith("Eq") else parts[::-1]
            return self._piece(test.replace("Gt", "Lt"), *parts)
        if kind is ast.FunctionDef or kind is ast.Lambda:
            self._names = outer | {a.arg: hash(("arg", n)) for n, a in enumerate(node.args.args)}
            parts = self._block([ast.Return(node.body)] if kind is ast.Lambda else node.body)
            parts += map(self._value, node.args.defaults)
        elif hasattr(node, "generators"):
            self._names, parts = dict(outer), []
            for loop in node.generators:
                self._bind(loop.target, each := self._piece("For", self._value(loop.iter)))
                parts += [each, *map(self._value, loop.ifs)]
            parts += (self._value(getattr(node, field)) for field in node._fields[:-1])
        else:
            parts = []
            for field in node._fields:
                child = getattr(node, field)
                if not isinstance(child, list):
                    parts.append(self._value(child))
                elif child and isinstance(child[0], ast.stmt):
                    parts += self._block(child, kind is ast.ClassDef)
                else:
                    parts += map(self._value, child)
        self._names = outer
        return self._piece(kind.__name__, *parts)

    def _piece(self, label: str, *parts: int) -> int:
        self.habits.add(hash(label))
        self.pieces.add(value := hash((label, parts)))
        return value
