"""Runs a student's cells a statement at a time. IPython's syntax is already plain Python."""

import __future__

import ast
import builtins
import codeop
import contextlib
import copy
import inspect
import linecache
import os
import random
import sys
import types
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from fwdcourse.notebooks.statements import IMPORTS, Statement, parse
from fwdcourse.running.guard import Guard, Ignored
from fwdcourse.running.magics import Magics
from fwdcourse.running.printing import Output, describe

MOST_MISHAPS = 200

Place = tuple[int, int]  # A statement's cell and line.


class Mishap(NamedTuple):
    """An error outside any test. `names` are the ones that it left undefined or unfinished."""

    cell: int
    line: int
    error: str
    names: list[str]


class Shell:
    """Takes over its process.

    Args:
        as_written: Behave exactly as a kernel does, where an error ends its cell. Otherwise do
            whatever may let an answer run: a failed import or `input()` may have one below it.
        announce: Is told the next statement's cell and line, and whether it only imports.
    """

    def __init__(
        self,
        cells: list[str],
        left_out: Collection[Place],
        as_written: bool,
        guard: Guard,
        announce: Callable[[int, int, bool], None],
    ) -> None:
        self._cells, self._left_out, self._as_written = cells, left_out, as_written
        self._guard, self._announce = guard, announce
        guard.expect("\n".join(cells))
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        magics = Magics(main)
        self.namespace = vars(main)
        vars(builtins).update(display=Ignored(), get_ipython=lambda: magics, __lacks__=self._lacks)
        # As in IPython, the current folder comes after the standard library and before the rest.
        packages = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(packages, len(sys.path)), "")
        sys.dont_write_bytecode = True  # A module rewritten within the second would stay stale.
        self.outputs = [Output() for _ in cells]
        self.mishaps: list[Mishap] = []
        self._reached = 0
        self._compile = codeop.Compile()  # It remembers `from __future__` imports.
        self._compile.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        # A kernel runs every cell in its event loop, where asyncio.run fails. So try both ways.
        self._in_loop = as_written and any("asyncio" in cell for cell in cells)
        self._pid = os.getpid()
        self._written: dict[str, Any] = {}  # The last function that the student gave each name.
        self._tools: dict[str, Any] = {}  # The last function or module, however it came.
        self._definitions: list[Statement] = []
        self._too_early: list[tuple[int, Statement, ast.stmt]] = []
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (a student may use it, and a regrade should repeat)

    def advance(self, position: int) -> None:
        """Run the cells before this position. One beyond the last, also tidy up after them all."""
        for index in range(self._reached, position):
            if index < len(self._cells):
                self._run_cell(index)
            elif not self._as_written:
                self._finish()
            self._reached = index + 1

    def function(self, name: str) -> Any:
        """In the end it is the student's own, even if they went on to reuse its name."""
        now = self.namespace.get(name)
        finished = self._reached > len(self._cells) and not self._as_written
        return now if callable(now) and not finished else self._written.get(name, now)

    def end_if_forked(self) -> None:
        if os.getpid() != self._pid:
            os._exit(0)

    def _run_cell(self, index: int) -> None:
        source, filename = self._cells[index], f"<cell {index}>"
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[filename] = len(source), None, lines, filename
        try:
            body = parse(source, "your answer")
        except Exception as error:
            self._note(index, 0, describe(error), Statement(source, None).binds)
            return
        for node in body if self._as_written else _with_imports_apart(body):
            statement = Statement(lines[node.lineno - 1], node)
            if (index, node.lineno) in self._left_out:
                continue
            failure = self._run(index, statement, node, shown=node is body[-1])
            if failure and self._as_written:
                break
            if isinstance(failure, NameError):
                self._too_early.append((index, statement, node))

    def _finish(self) -> None:
        # In Jupyter, the student may have run a later cell first.
        for index, statement, node in self._too_early:
            if statement.binds and self.namespace.keys().isdisjoint(statement.binds):
                self._run(index, statement, node)
        self._restore_tools()

    def _run(
        self, index: int, statement: Statement, node: ast.stmt, shown: bool = False
    ) -> BaseException | None:
        self._announce(index, node.lineno, statement.only_imports)
        sys.stdout = sys.stderr = self.outputs[index]
        with contextlib.suppress(OSError):
            sys.path_importer_cache.pop(os.getcwd(), None)  # noqa: PTH109 (a module may be new)
        noted, lazily = len(self.mishaps), __future__.annotations.compiler_flag
        if self._as_written:
            failure, mended = self._execute(index, [node], shown), []
        else:
            # Looking at the text first spares most statements two walks through their trees.
            source = self._cells[index]
            has_imports = "import" in source and not isinstance(node, IMPORTS)
            body = _OptionalImports(index).visit(node) if has_imports else [node]
            nested = source.count("def") + source.count("class") > 1 and _is_annotated_inside(node)
            failure = self._execute(index, body, shown, lazily * nested)
            mended = self._guard.mend_libraries()
            if failure and _is_annotated(node):
                failure = self._execute(index, body, flags=lazily)
        for lack in self.mishaps[noted:]:  # The student's own code may have made up for it.
            lack.names[:] = [name for name in lack.names if self.namespace.get(name) is None]
        self.mishaps[noted:] = [lack for lack in self.mishaps[noted:] if lack.names]
        self.end_if_forked()
        if failure:
            self._note(index, node.lineno, describe(failure), statement.binds | statement.changes)
        elif mended and isinstance(node, ast.Assign | ast.Delete):
            self._note(index, node.lineno, f"It replaced {mended[0]}, which was put back.", ())
        if statement.only_imports:  # IPython's own get_ipython would find no shell here.
            self.namespace.pop("get_ipython", None)
        self._remember(statement)
        return failure

    def _execute(
        self, index: int, body: list[ast.stmt], shown: bool = False, flags: int = 0
    ) -> BaseException | None:
        usual = self._compile.flags
        self._compile.flags |= flags
        try:
            tree: Any = ast.Module(body, [])
            if is_value := isinstance(node := body[0], ast.Expr):
                tree = ast.Expression(node.value)
            code = self._compile(tree, f"<cell {index}>", "eval" if is_value else "exec")
            if self._in_loop or code.co_flags & inspect.CO_COROUTINE:
                value = self._loop.run_until_complete(self._awaited(code))
            else:
                value = eval(code, self.namespace)
            if shown and value is not None:
                names = vars(builtins)
                names.update(_=value, __=names.get("_"), ___=names.get("__"))
        except BaseException as error:
            return error
        finally:
            if flags:
                self._compile.flags = usual
        return None

    @cached_property
    def _loop(self) -> Any:
        import asyncio  # Slow to import, and seldom needed.

        return asyncio.new_event_loop()

    async def _awaited(self, code: types.CodeType) -> Any:
        value = eval(code, self.namespace)
        return await value if code.co_flags & inspect.CO_COROUTINE else value

    def _lacks(self, index: int, line: int, names: list[str]) -> None:
        """The names come with an import that has just failed, perhaps at every call."""
        error = describe(sys.exception() or ImportError())
        if (index, line, error, names) not in self.mishaps:
            self._note(index, line, error, names)

    def _note(self, index: int, line: int, error: str, names: Iterable[str]) -> None:
        names = sorted(names)
        if len(self.mishaps) < MOST_MISHAPS * (5 if names else 1):
            self.mishaps.append(Mishap(index, line, error, names))

    def _remember(self, statement: Statement) -> None:
        for name in statement.binds:
            if _is_tool(value := self.namespace.get(name)):
                self._tools[name] = value
                self._definitions.append(statement)
                if name in statement.defines and not statement.is_stub:
                    self._written[name] = value

    def _restore_tools(self) -> None:
        """Undo `sum = 0` or `del np` where a function needs what the name meant before."""
        tools = {n: v for n, v in vars(builtins).items() if n in self.namespace and callable(v)}
        for name, tool in (tools | self._tools).items():
            if not _is_tool(self.namespace.get(name)) and any(
                _needs(statement, name, tool) for statement in self._definitions
            ):
                self.namespace[name] = tool


class _OptionalImports(ast.NodeTransformer):
    """Lets an import that fails cost only its own name, wherever it stands."""

    def __init__(self, cell: int) -> None:
        self._cell = cell

    def visit(self, node: Any) -> Any:
        if isinstance(node, IMPORTS):
            return [self._optional(single) for single in _with_imports_apart([node])]
        if isinstance(node, ast.Try):  # It may have a fallback, so it must still see the failure.
            imports = [s for s in node.body if isinstance(s, IMPORTS)]
            rest = {n for s in node.body if s not in imports for n in Statement("", s).binds}
            return [*(self._optional(s, rest) for s in _with_imports_apart(imports)), node]
        if isinstance(node, ast.expr):
            return node
        self.generic_visit(node)
        return [node] if isinstance(node, ast.stmt) else node

    def _optional(self, node: ast.stmt, also_lost: Iterable[str] = ()) -> ast.stmt:
        names = sorted({*Statement("", node).binds, *also_lost})
        call = f"__lacks__({self._cell}, {node.lineno}, {names})"
        attempt: Any = ast.parse(f"try: pass\nexcept Exception: {call}").body[0]
        for part in ast.walk(attempt):
            ast.copy_location(part, node)
        attempt.body = [node]
        return cast(ast.stmt, attempt)


def _with_imports_apart(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """So that `import seaborn, math` gives math even where there is no seaborn."""
    for node in body:
        if isinstance(node, IMPORTS):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def _is_annotated(node: ast.stmt) -> bool:
    parts = ast.walk(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else [node]
    return any(
        getattr(part, "annotation", None) or getattr(part, "returns", None) for part in parts
    )


def _is_annotated_inside(node: ast.stmt) -> bool:
    """An inner definition's annotations would fail only later, when the function is called."""
    functions = (part for part in ast.walk(node) if isinstance(part, ast.FunctionDef))
    return any(_is_annotated(inner) for function in functions for inner in function.body)


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, types.ModuleType)


def _needs(statement: Statement, name: str, tool: object) -> bool:
    """Whether it calls the global `name`, or takes something from it as a module."""
    for node in ast.walk(statement.node) if statement.node and name in statement.reads else ():
        match node:
            case ast.Call(ast.Name(used)) if used == name:
                return True
            case ast.Attribute(ast.Name(used), attribute) if used == name:
                if isinstance(tool, types.ModuleType) and hasattr(tool, attribute):
                    return True
    return False
