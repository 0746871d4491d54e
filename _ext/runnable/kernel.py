"""Runs one cell of a page after the cells above it, and checks it if it is an exercise.

Every run starts with no variables, so its result depends only on what the page shows now.
"""

import json
import linecache
import timeit
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from _ext.runnable.output import Output, Send
from _ext.runnable.statements import DRAWING, TIMING, TORCH, Reader, Statement, needs_of

NO_DRAWING = "Nothing was drawn: Matplotlib comes from the internet, and could not be loaded."
NO_TORCH = "PyTorch doesn't run in a browser, so this cell needs a local install."
SLOW_TIMING = (
    "NumPy is far slower in a browser than in a local install, so this may take a while, "
    "and timings of more than a second are not repeated."
)


class Cell(NamedTuple):
    code: str
    may_fail: bool = False  # The reader cannot see it, or it is there to show an error.


class BrowserTimer(timeit.Timer):
    """For slow arithmetic, and a clock that may tick only once a millisecond."""

    def timeit(self, number: int = 1_000_000) -> float:
        for power in range(9):
            if (seconds := super().timeit(number * 4**power)) >= 0.004:
                break
        return float(seconds / 4**power)

    def repeat(self, repeat: int = 5, number: int = 1_000_000) -> list[float]:
        times: list[float] = []
        while len(times) < repeat and min(times, default=0) < 1:
            times.append(self.timeit(number))
        return times


class Run:
    """The last of `cells` is the one to show. `exercise` is a key from `exercises.every()`."""

    def __init__(self, cells: list[Cell], send: Send, exercise: str = "") -> None:
        self._cells, self._exercise, self._output = cells, exercise, Output(send)
        self._names: dict[str, Any] = {"__name__": "__main__", "display": self._output.display}
        self._statements: list[list[Statement]] = []
        reader = Reader()
        for index, cell in enumerate(cells):
            file = f"<cell {index + 1}>" if index < len(cells) - 1 else "<cell>"
            linecache.cache[file] = (len(cell.code), None, cell.code.splitlines(True), file)
            with self._reporting(index):
                self._statements.append(reader.read(cell.code, file))
            if len(self._statements) <= index:
                break

    @property
    def needs(self) -> set[str]:
        return needs_of(self._statements[-1]) if self._is_readable() else set()

    @property
    def draws(self) -> bool:
        return DRAWING in self.needs and TORCH not in self.needs

    def finish(self) -> None:
        """Load Matplotlib first, if this `draws` and it can be had."""
        if TORCH in self.needs:
            self._output.note(NO_TORCH)
        elif self._is_readable() and self._run_cells() and self._exercise:
            from _ext.runnable import exercises  # The checks take a while to import.

            with self._reporting(len(self._cells) - 1):
                self._output.send(exercises.find(self._exercise).feedback(self._names))

    def _is_readable(self) -> bool:
        return len(self._statements) == len(self._cells)

    def _run_cells(self) -> bool:
        output, last = self._output, len(self._cells) - 1
        with self._as_in_a_notebook() as met:
            for index, statements in enumerate(self._statements):
                output.is_muted = index < last
                with self._reporting(index) as errors:
                    self._run_cell(self._cells[index], statements, met)
                if errors:
                    return False
        return True

    def _run_cell(self, cell: Cell, statements: list[Statement], met: set[str]) -> None:
        value, is_earlier = None, self._output.is_muted
        forgiven = [Exception] if cell.may_fail and is_earlier else []
        try:
            for statement in statements:
                with suppress(*forgiven):
                    value = eval(statement.code, self._names) if statement.needs <= met else None
            if not (value is None or is_earlier or cell.code.rstrip().endswith(";")):
                self._output.display(value)
        finally:
            self._output.show_figures()

    @contextmanager
    def _reporting(self, cell: int) -> Iterator[list[BaseException]]:
        errors: list[BaseException] = []
        try:
            yield errors
        except BaseException as error:  # exit() must not end the reader's Python.
            errors.append(error)
            self._output.error(error, cell)

    @contextmanager
    def _as_in_a_notebook(self) -> Iterator[set[str]]:
        """Gives the needs that can be met. What a cell does to NumPy's settings ends with it."""
        output, met = self._output, self.needs
        with ExitStack() as stack:
            if DRAWING in met:
                try:
                    import matplotlib.pyplot as pyplot
                except ImportError:
                    met = needs_of([s for s in self._statements[-1] if DRAWING not in s.needs])
                    output.note(NO_DRAWING)
                else:
                    show = partial(output.show_figures)  # pyplot sets attributes on its `show`.
                    stack.enter_context(_replacing(pyplot, "show", show))
            if TIMING in met:
                stack.enter_context(_replacing(timeit, "Timer", BrowserTimer))
                output.note(SLOW_TIMING)
                _warm_up()
            stack.enter_context(redirect_stdout(output))
            stack.enter_context(redirect_stderr(output))
            stack.enter_context(np.printoptions())
            stack.enter_context(np.errstate())
            stack.enter_context(warnings.catch_warnings())
            warnings.showwarning = lambda text, kind, *_: print(f"{kind.__name__}: {text}")
            yield met


def from_page(request: str, send: Callable[[str], object]) -> Run:
    """The worker's way in: the request and the messages are JSON."""
    fields = json.loads(request)
    cells = [Cell(cell["code"], cell.get("may_fail", False)) for cell in fields["cells"]]
    return Run(cells, lambda message: send(json.dumps(message)), fields.get("exercise", ""))


def _warm_up() -> None:
    """A browser optimises code between calls, so a first product, however large, runs slowly."""
    for dtype in np.float32, np.float64:
        square = np.ones((128, 128), dtype)
        for _ in range(20):
            square @ square


@contextmanager
def _replacing(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)
