"""Runs a notebook's visible tests, in a process that is started again if it hangs or crashes.

Grading does this with fork and a sandbox. A student's own computer may have neither.
"""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_double
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Any, Self

from fwdcourse.commands.worker import WATCH_SECONDS, serve
from fwdcourse.errors import CourseError
from fwdcourse.notebooks.reading import Notebook, cells_of
from fwdcourse.notebooks.restarts import STEP_SECONDS, KeepsStopping, Restarts, Running, Stopped
from fwdcourse.notebooks.statements import split

IMPORT_SECONDS = 120.0  # PyTorch's first import can take a minute.
PATIENCE = 3  # The clock gets this many times as long as the CPU, since the computer may be busy.


@dataclass(frozen=True)
class Test:
    """A cell with points. `source` is empty if it is marked by hand, or has no test to show."""

    name: str
    question: str
    points: float
    source: str


def tests_of(notebook: Notebook) -> list[Test]:
    tests, question = [], ""
    for raw, cell in zip(notebook["cells"], cells_of(notebook), strict=True):
        if cell.solution:
            question = cell.grade_id
        if cell.grade:
            statements = [] if cell.solution else split(cell.source)
            source = "\n".join(statement.source for statement in statements)
            points = raw["metadata"]["nbgrader"]["points"]
            tests.append(Test(cell.grade_id, question, points, source))
    return tests


class Runner:
    """Once a test has run, `errors` has each cell's errors."""

    def __init__(self, cells: list[str]) -> None:
        self.restarts = Restarts(cells)
        self._process: BaseProcess | None = None
        self.errors: list[str] = []

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="fwdcourse-", ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._folder.cleanup()

    def run(self, test: Test) -> tuple[bool, str]:
        """Whether the test passed, and what to tell the student."""
        if self._process is None:
            try:
                self.restarts.run(self._load)
            except KeepsStopping as stop:
                raise CourseError(f"The cells could not be run: Python {stop}.") from None
        try:
            with self._talking():
                self._channel.send(test.source)
            passed, text = self._receive(STEP_SECONDS)
        except Stopped as stop:
            passed, text = False, f"Your answer {stop}."
        if not (test.question and text.startswith(test.question)):
            title = test.name.removeprefix("test_")
            text = f"{title}: {'passed.' if passed else 'not yet'}\n{text}".rstrip()
        return passed, text

    def _load(self) -> Iterator[Running]:
        self._spawn()
        reply = self._receive(IMPORT_SECONDS)
        while isinstance(reply, Running):
            yield reply
            seconds = STEP_SECONDS * self.restarts.share_of_time(reply)
            reply = self._receive(IMPORT_SECONDS if reply.imports else seconds)
        self.errors = reply

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._channel, theirs = context.Pipe()
        self._cpu = context.RawValue(c_double)
        cells, left_out = self.restarts.cells, set(self.restarts.left_out)
        arguments = (theirs, self._cpu, self._folder.name, cells, left_out)
        process = context.Process(target=serve, args=arguments)
        with theirs:
            process.start()
        self._process = process

    def _receive(self, seconds: float) -> Any:
        start = self._cpu.value
        with self._talking():
            for _ in range(round(PATIENCE * seconds / WATCH_SECONDS)):
                if self._channel.poll(WATCH_SECONDS):
                    return self._channel.recv()
                if self._cpu.value - start > seconds:
                    break
        self._stop()
        raise Stopped(f"ran for more than {seconds:g} s")

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            self._stop()
            raise Stopped("crashed or ended the Python process") from None

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._channel.close()
        self._process = None
