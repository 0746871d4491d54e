"""Marks many notebooks at once, so that no one of them can stop the rest."""

import ast
import contextlib
import gc
import itertools
import json
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent import futures
from functools import cached_property
from operator import methodcaller
from pathlib import Path
from time import monotonic
from typing import TypeVar

from threadpoolctl import threadpool_limits

from fwdcourse.errors import CourseError
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.autograded import GradedWork
from fwdcourse.grading.marker import Marker, ModelRun, not_graded
from fwdcourse.grading.sandbox.process import ENVIRONMENT, SandboxFault, fork_server
from fwdcourse.notebooks import Role
from fwdcourse.running.blocks import supplies_for
from fwdcourse.running.limits import Limits
from fwdcourse.running.session import Overran

# Forking spares each worker the imports, but macOS's own libraries do not survive it.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# Slow modules that students use unasked, each with the text that shows that they do.
POPULAR_MODULES = {"matplotlib.pyplot": (b"plt.", b"plot."), "scipy.special": (b"scipy",)}
BATCH_SECONDS = 0.5  # Saving waits for the disk, so the results of this long are saved together.
FAILURES = (Overran, SandboxFault, Exception)

Result = TypeVar("Result")

_marker: Marker


class Pool:
    """A fork server, and the workers that judge what runs in it. They start when first needed."""

    def __init__(
        self, assignment: Assignment, limits: Limits, jobs: int = 1, preload: Iterable[str] = ()
    ) -> None:
        self._assignment, self._limits, self._jobs = assignment, limits, jobs
        self._preload = [m for m in (*_imports(assignment), *preload) if "fwdcourse" not in m]
        self._running = contextlib.ExitStack()
        self._workers: futures.Executor | None = None

    def start(self) -> futures.Executor:
        if self._workers is None:
            assignment = self._assignment
            supplies = supplies_for(assignment.blocks, assignment.public)
            server = self._running.enter_context(fork_server(self._limits, self._preload, supplies))
            folder = self._running.enter_context(tempfile.TemporaryDirectory(prefix="fwdcourse-"))
            supplies.copy_files(Path(folder))
            self._workers = futures.ProcessPoolExecutor(
                self._jobs,
                multiprocessing.get_context(START_METHOD),
                initializer=_start_worker,
                initargs=(assignment, self._limits, server, folder),
            )
        return self._workers

    def close(self) -> None:
        self._running.close()  # This ends the students' processes, so no worker is left waiting.
        if self._workers:
            self._workers.shutdown(cancel_futures=True)
        self._workers = None

    @cached_property
    def model(self) -> ModelRun:
        try:
            return self.submit(Marker.run_model).result()
        except FAILURES as error:
            raise CourseError(f"The model answers could not be run: {error}") from error

    def submit(self, work: Callable[..., Result], *arguments: object) -> futures.Future[Result]:
        """Have a worker call `work(marker, *arguments)`."""
        try:
            return self.start().submit(_with_marker, work, *arguments)
        except futures.BrokenExecutor:
            self.close()
            return self.submit(work, *arguments)

    def mark_all(self, notebooks: Mapping[str, Path]) -> Iterator[dict[str, GradedWork]]:
        """Yield the records in batches. Whatever fails among others is tried again alone."""
        waiting = iter(notebooks)
        running: dict[futures.Future[GradedWork], str] = {}
        again, ready, handed_over = [], dict[str, GradedWork](), monotonic()
        while True:
            for key in itertools.islice(waiting, 4 * self._jobs - len(running)):
                running[self._mark(notebooks[key], alone=False)] = key
            if not running:
                break
            done, _ = futures.wait(running, BATCH_SECONDS, futures.FIRST_COMPLETED)
            if any(_needs_restart(future) for future in done):
                done, _ = futures.wait(running)
                self.close()
            for future in done:
                key = running.pop(future)
                if future.exception():
                    again.append(key)
                else:
                    ready[key] = future.result()
            if ready and (not running or monotonic() - handed_over > BATCH_SECONDS):
                yield ready
                ready, handed_over = {}, monotonic()
        for key in again:
            yield {key: self.mark_alone(notebooks[key])}

    def mark_alone(self, notebook: Path) -> GradedWork:
        future = self._mark(notebook, alone=True)
        if _needs_restart(future):
            self.close()
        try:
            return future.result()
        except Overran as error:
            return not_graded(str(error))
        except FAILURES as error:
            return not_graded("The grader failed on it.", [f"The grader failed: {error!r}"])

    def _mark(self, notebook: Path, alone: bool) -> futures.Future[GradedWork]:
        return self.submit(methodcaller("mark", notebook.absolute(), self.model, alone))


def worth_preloading(assignment: Assignment, notebooks: Collection[Path]) -> Iterator[str]:
    """Importing one beforehand slows every fork, so several must use it beyond the drawings."""
    released = json.dumps(assignment.released).encode()
    for module, signs in POPULAR_MODULES.items():
        usual = sum(map(released.count, signs))
        if sum(sum(map(path.read_bytes().count, signs)) > usual for path in notebooks) > 1:
            yield module


def _needs_restart(future: futures.Future[GradedWork]) -> bool:
    return isinstance(future.exception(), futures.BrokenExecutor | SandboxFault)


def _imports(assignment: Assignment) -> Iterator[str]:
    """The modules that the students' notebook imports anywhere but in its drawings and tests."""
    for slot in assignment.template.layout.slots:
        if slot.cell.kind == "code" and slot.role is not Role.DRAWING:
            trees = [statement.node for statement in slot.statements if statement.node]
            for node in itertools.chain.from_iterable(map(ast.walk, trees)):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module:
                    yield node.module


def _start_worker(
    assignment: Assignment, limits: Limits, server: socket.socket, folder: str
) -> None:
    global _marker
    gc.freeze()  # Collecting the parent's objects would copy the pages that they share.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(ENVIRONMENT)
    threadpool_limits(1)
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    os.chdir(folder)  # The tests, too, find the assignment's files beside them.
    sys.path.append(folder)
    _marker = Marker(assignment, limits, server)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _with_marker(work: Callable[..., Result], *arguments: object) -> Result:
    return work(_marker, *arguments)
