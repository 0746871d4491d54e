"""Runs a student's cells a statement at a time. Their magics are already plain Python."""

import ast
import codeop
import contextlib
import io
import linecache
import sys
import traceback
import types
from collections.abc import Iterator

from fwdcourse.grading.sandbox.limits import OUTPUT_CHARACTERS, cut


class Output(io.StringIO):
    """Keeps only the start of what is printed."""

    def write(self, text: str) -> int:
        if (room := OUTPUT_CHARACTERS + 1 - self.tell()) > 0:
            super().write(text[:room])
        return len(text)

    def close(self) -> None:
        pass


def ignore(*args: object, **options: object) -> None:
    pass


class Shell:
    def __init__(self) -> None:
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace.update(display=ignore, get_ipython=ignore)
        self._compile = codeop.Compile()  # It remembers `from __future__` imports.
        self._compile.flags = 0

    def begin(self, index: int, source: str) -> list[ast.stmt]:
        """Start a cell, and return its statements."""
        sys.stdout = sys.stderr = self._output = Output()
        self._errors = ""
        self._lines = source.split("\n")
        self._filename = f"<cell {index}>"
        linecache.cache[self._filename] = len(source), None, self._lines, self._filename
        with self._noting_errors(""):
            return ast.parse(source, "your answer").body
        return []

    def run(self, statement: ast.stmt) -> None:
        """An error does not end the cell: a failed import or `input()` may have an answer below."""
        with self._noting_errors(f"In `{self._lines[statement.lineno - 1].strip()[:80]}`:\n"):
            module = ast.Module([statement], [])
            exec(self._compile(module, self._filename, "exec"), self.namespace)  # type: ignore[arg-type]

    def printed(self) -> str:
        """What the cell has printed, and then its errors."""
        return "\n".join(filter(None, [cut(self._output.getvalue()).rstrip(), cut(self._errors)]))

    @contextlib.contextmanager
    def _noting_errors(self, where: str) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            if len(self._errors) < OUTPUT_CHARACTERS:
                self._errors += where + describe(error) + "\n"


def describe(error: BaseException) -> str:
    return cut("".join(traceback.format_exception_only(error)).rstrip())
