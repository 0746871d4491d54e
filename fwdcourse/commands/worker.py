"""The fresh process in which `fwdcourse check` runs a student's cells, and then the checks."""

import ast
import os
import random
import sys
import threading
import time
from ctypes import c_double
from functools import partial
from multiprocessing import parent_process
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from fwdcourse import questions
from fwdcourse.checks.judge import CheckFailed, judge
from fwdcourse.checks.probe import observe
from fwdcourse.grading.sandbox.shell import Shell, describe, ignore

WATCH_SECONDS = 0.1

Place = tuple[int, int]  # A statement's cell and line.


class Channel(Protocol):
    def send(self, message: Any, /) -> None: ...
    def recv(self) -> Any: ...


class Running(NamedTuple):
    """Sent before each statement, so that a hang or a crash can be put down to it."""

    place: Place
    imports: bool


def serve(
    channel: Channel, cpu: c_double, folder: str, cells: list[str], left_out: set[Place]
) -> None:
    """Send each cell's errors, and then answer each test's source with (passed, text)."""
    threading.Thread(target=_report_while_wanted, args=[cpu], daemon=True).start()
    _imitate_grading(folder)
    shell, errors, pid = _Shell(), [], os.getpid()
    for index, source in enumerate(cells):
        for statement in shell.begin(index, source):
            if (index, statement.lineno) not in left_out:
                channel.send(Running((index, statement.lineno), _imports(statement)))
                shell.run(statement)
                if os.getpid() != pid:
                    os._exit(0)
        errors.append(shell.errors())
    channel.send(errors)
    scope = dict(shell.namespace)  # What the tests define must not change an answer.
    while True:
        channel.send(_run_test(channel.recv(), scope, shell.namespace))


def _imitate_grading(folder: str) -> None:
    """No files beside the notebook, no screen, one thread, and repeatable random numbers."""
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    os.chdir(folder)
    os.environ.update(MPLBACKEND="agg", OMP_NUM_THREADS="1")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:
        os.dup2(nowhere, stream)
    questions.check = ignore
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (this is the generator that a student may be using)


def _report_while_wanted(cpu: c_double) -> None:
    """Without psutil, only a process itself can tell its CPU time on every system."""
    while (parent := parent_process()) and parent.is_alive():
        cpu.value = time.process_time()
        parent.join(WATCH_SECONDS)
    os._exit(1)


def _imports(statement: ast.stmt) -> bool:
    inside = statement.body if isinstance(statement, ast.Try) else [statement]
    return all(isinstance(step, ast.Import | ast.ImportFrom) for step in inside)


def _run_test(source: str, scope: dict[str, Any], answers: dict[str, Any]) -> tuple[bool, str]:
    said = []

    def check(name: str, part: str | None = None, *, seed: int = 0) -> None:
        question = questions.find(name)
        verdict = judge(question, part, seed, partial(observe, question, answers.get(name)))
        if not verdict.passed:
            raise CheckFailed(verdict)
        said.append(str(verdict))

    scope["check"] = check
    try:
        exec(source, scope)
    except CheckFailed as failure:
        return False, str(failure)
    except BaseException as error:
        return False, describe(error)
    return True, "\n".join(said)


class _Shell(Shell):
    def errors(self) -> str:
        return self._errors.strip()
