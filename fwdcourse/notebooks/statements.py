"""Cuts a cell into top-level statements of plain Python. Nothing here runs any of them."""

import ast
import contextlib
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

_INDIRECT = {"_", "__", "___", "asyncio", "exec", "get_ipython", "globals", "setattr", "vars"}
_REJECTIONS = (SyntaxError, ValueError, RecursionError, MemoryError)

_PASTED = str.maketrans(
    "\xa0", " ", "\u200b\ufeff"
)  # Invisible, and brought in by a word processor.
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("was never closed|unterminated triple")
_WITHOUT_PERCENT = re.compile(r"(time|run|cd|pylab) +\w.*\n*")  # Alone in a cell, it needs none.
# What a statement binds, if it cannot be parsed here. Prose must not seem to bind anything.
_DEFINED = r"(?:async def|def|class|type(?= \w+ *[=[])) +(\w+)"
_ASSIGNED = r"(\w+(?:, *\w+)*)(?: *=|: *\w+ *= *f[\"'])"
_LONGEST_JOIN = 20
_MOST_REREAD = 2_000_000  # Characters.
_FENCED = re.compile(r"^```\w*[ \t]*\n(.*?)(?:^```|\Z)", re.M | re.S)


@dataclass(frozen=True)
class Statement:
    """`source` includes the comments above it. `node` is None if it is not valid Python."""

    source: str
    node: ast.stmt | None

    @cached_property
    def key(self) -> str:
        """Equal for two copies of a statement, even if one has been through a formatter."""
        code = re.sub(r"(?m)^[ \t]*#.*", "", self.source).replace("'", '"')
        return "".join(code.split())

    @cached_property
    def binds(self) -> frozenset[str]:
        if self.node is None:
            indent = " *" if re.search(r"(?m)^(if|for|while|with|try)\b", self.source) else ""
            found = re.findall(rf"(?m)^{indent}(?:{_DEFINED}|{_ASSIGNED})", self.source)
            return frozenset(re.findall(r"\w+", " ".join(map(" ".join, found))))
        return frozenset(_bound_names(self.node))

    @cached_property
    def defines(self) -> frozenset[str]:
        """What it binds, less what merely keeps the name that it was imported by."""
        aliases = [a for s in self._steps if isinstance(s, IMPORTS) for a in s.names]
        return self.binds - {alias.name for alias in aliases if not alias.asname}

    @cached_property
    def reads(self) -> frozenset[str]:
        """The global names that it needs, near enough: a name that it also assigns is local."""
        nodes = list(ast.walk(self.node)) if self.node else []
        hints = [getattr(node, key, None) for node in nodes for key in ("annotation", "returns")]
        unneeded = {part for hint in hints if hint for part in ast.walk(hint)}
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in unneeded]
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        return frozenset(name.id for name in names) - local

    @cached_property
    def changes(self) -> frozenset[str]:
        """The names whose objects it fills in, as in `table[0] = x` or `table.append(x)`."""
        names = set()
        for node in ast.walk(self.node) if self.node and not self.stands_alone else ():
            match node:
                case (
                    ast.Subscript(owner, ctx=ast.Store())
                    | ast.Attribute(owner, ctx=ast.Store())
                    | ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "update")))
                ):
                    while isinstance(owner, ast.Subscript | ast.Attribute):
                        owner = owner.value
                    names |= {owner.id} if isinstance(owner, ast.Name) else set()
        return frozenset(names)

    @property
    def mentions(self) -> set[str]:
        """Its names, attributes and strings."""
        nodes = ast.walk(self.node) if self.node else ()
        parts = (getattr(node, key, None) for node in nodes for key in ("id", "attr", "value"))
        return {part for part in parts if isinstance(part, str)}

    @property
    def stands_alone(self) -> bool:
        """Definitions and imports should run even if the line before them fails."""
        return self.node is None or isinstance(self.node, _DEFINITIONS + IMPORTS)

    @property
    def only_imports(self) -> bool:
        return all(isinstance(step, IMPORTS) for step in self._steps)

    @property
    def _steps(self) -> Sequence[ast.stmt | None]:
        return self.node.body if isinstance(self.node, ast.Try) else [self.node]

    def imports(self) -> Iterator["Statement"]:
        """A statement of its own for each name that it imports."""
        for step in self._steps:
            for alias in step.names if isinstance(step, IMPORTS) else ():
                prefix = f"from {step.module} " if isinstance(step, ast.ImportFrom) else ""
                yield from split(f"{prefix}import {ast.unparse(alias)}")

    @property
    def is_stub(self) -> bool:
        """Whether it is a definition that does nothing but raise NotImplementedError."""
        return isinstance(self.node, _DEFINITIONS) and _only_raises(self.node)

    @property
    def is_placeholder(self) -> bool:
        return isinstance(self.node, ast.Raise) and _only_raises(self.node)

    @property
    def is_prose(self) -> bool:
        """Whether it is words: bare, in quotes or printed."""
        match self.node:
            case ast.Expr(ast.Constant(str()) | ast.Call(ast.Name("print"), [ast.Constant(str())])):
                return True
        return self.node is None and not self.binds

    @property
    def is_assert(self) -> bool:
        return isinstance(self.node, ast.Assert)

    @cached_property
    def checked(self) -> tuple[str, ...]:
        """If it is a call to `check`, the question that it names, and any part."""
        match self.node:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str()), *_] as arguments)):
                return tuple(str(a.value) for a in arguments if isinstance(a, ast.Constant))
        return ()

    @property
    def is_for_checks(self) -> bool:
        """Whether it only imports or calls `check` and `begin`, which do nothing in grading."""
        if self.only_imports:
            return self.binds <= {"begin", "check"}
        is_call = isinstance(self.node, ast.Expr)
        return bool(self.checked) or (is_call and self.reads in ({"begin"}, {"check"}))

    @property
    def is_straightforward(self) -> bool:
        """Whether it defines, imports or computes, and changes no names but those that it binds."""
        computes = isinstance(self.node, ast.Assign | ast.Expr) and not self.changes
        known = computes or self.stands_alone or self.only_imports
        return known and not (self.reads & _INDIRECT or "global " in self.source)


def split(source: str) -> list[Statement]:
    """A syntax error spoils only the statement that it is in."""
    found = _parse(source)
    if not isinstance(found, str):
        return list(found)
    source = as_python(source.translate(_PASTED))
    found = _parse(source)
    if isinstance(found, str):
        return list(_salvage(source))
    if len(found) == 1 and (code := _timed_code(found[0].node)) and code.count("%%") < 3:
        return split(code)
    return list(found)


def parse(source: str, filename: str = "<cell>") -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, filename).body


def rejoin(first: str, rest: list[str]) -> str | None:
    """The whole, if indented cells are the rest of something that the first cell began."""
    whole = "\n".join([first, *rest])
    unfinished = isinstance(_parse(first), str) or not compiles(textwrap.dedent("\n".join(rest)))
    return whole if unfinished and compiles(whole) else None


def compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except _REJECTIONS:
        return False
    return True


def split_text(source: str) -> list[Statement]:
    """The statements of a Markdown or raw cell: those in its fences, if it has any."""
    code = "\n".join(_FENCED.findall(source)) or source
    # Prose is no Python either, and is not worth the time that IPython takes to import.
    return split(code) if "def " in code else list(_salvage(textwrap.dedent(code)))


@lru_cache(maxsize=128)  # A notebook's cells are read as written, and again as repaired.
def _parse(source: str) -> tuple[Statement, ...] | str:
    """The statements, or the reason why there are none."""
    try:
        body = parse(source)
    except _REJECTIONS as error:
        return str(error)
    data = source.encode()  # A node's columns count bytes.
    offsets = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    statements, start = [], 0
    for node, following in zip(body, [*body[1:], None], strict=False):
        last_line = node.end_lineno or node.lineno
        end = after = offsets[last_line] - 1
        if following and following.lineno == last_line:  # As in `a = 1; b = 2`.
            end = offsets[last_line - 1] + (node.end_col_offset or 0)
            after = offsets[last_line - 1] + following.col_offset - 1
        statements.append(Statement(data[start:end].decode().removesuffix("\\"), node))
        start = after + 1
    return tuple(statements)


def as_python(source: str) -> str:
    """What IPython would run for this cell: its prompts are gone, and its magics are calls."""
    if not isinstance(_parse(source), str):
        return source
    if _WITHOUT_PERCENT.fullmatch(source):
        source = f"%{source}"
    # IPython reads the whole cell again for each magic in it.
    if len(re.findall(r"(?m)^.*[%!?]", source)) * len(source) > _MOST_REREAD:
        return source
    from IPython.core.inputtransformer2 import TransformerManager  # Slow, and seldom needed.

    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]
    except Exception:  # IPython reports any of these as the cell's own syntax error.
        return source


def _timed_code(node: ast.AST | None) -> str | None:
    """The Python inside a magic that only times or captures it."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant("time" | "capture" | "prun"), *_, ast.Constant(str(code))],
            )
        ):
            return code
    return None


def _salvage(source: str) -> Iterator[Statement]:
    blocks = [[""]]
    for line in source.split("\n"):
        if _STARTS_STATEMENT.match(line) and not blocks[-1][-1].startswith("@"):
            blocks.append([])
        blocks[-1].append(line)
    texts = ["\n".join(block) for block in blocks]
    start = tried = 0
    while start < len(texts):
        # A long string or a bracket may carry one statement over several unindented lines.
        most = 1 if start < tried else _LONGEST_JOIN
        for end in range(start + 1, min(start + most, len(texts)) + 1):
            found = _parse("\n".join(texts[start:end]))
            if not (isinstance(found, str) and _UNFINISHED.search(found)):
                break
        if isinstance(found, str):
            found, tried, end = (Statement(texts[start], None),), max(tried, end - 1), start + 1
        yield from found
        start = end


def _bound_names(statement: ast.AST) -> Iterator[str]:
    pending = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.AnnAssign(value=None):
                pass
            case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), _]):
                yield "*"
            case ast.Expr() if code := _timed_code(node):
                with contextlib.suppress(*_REJECTIONS):
                    pending += parse(code)
            case _ if not isinstance(node, _SCOPES):
                pending.extend(ast.iter_child_nodes(node))


def _only_raises(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            body = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
            return bool(body) and all(map(_only_raises, body))
    return False
