"""Calls an answer, and notices what it changes, what it borrows and how much Python it runs."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import fwdlib
from fwdcourse.probing.plain import identical, plain
from fwdcourse.probing.records import Instructions
from fwdcourse.probing.source import is_installed, is_own_frame
from fwdcourse.probing.stopping import Limit, Rearm, Stop, TooSlow

_FWDLIB = f"{Path(fwdlib.__file__).parent}{os.sep}"
_CHECKER = tuple(f"{Path(__file__).parents[1] / name}{os.sep}" for name in ("checks", "questions"))
_MAY_USE = {
    "nothing": (),
    "activations": (f"{_FWDLIB}activations.py", f"{_FWDLIB}arrays.py"),
    "fwdlib": (_FWDLIB,),
}


class ProbeFault(BaseException):
    """Raise this where a probe cannot follow an answer that may well be right.

    The part is then left for the instructor to mark. An answer's `except Exception` cannot hide it.
    """


class Watched:
    """An answer under observation. Call it as you would the answer.

    Attributes:
        function: The answer itself.
        changed: The name of an argument that it changed. A probe may set this too.
        raised: The last exception that came out of it, as opposed to out of the probe.
        left_at: The last of the student's functions to end, and the line on which it did.
    """

    def __init__(self, instructions: Instructions, answer: Any, limit: Limit | None = None) -> None:
        self._parameters, self.function = instructions.parameters, answer
        self._origin = _origins(instructions)
        self._counts_work, self._limit = instructions.counts_work, limit or Limit()
        self._next_look = self._limit.interval
        self._stop: Stop | None = None
        self.changed = self.borrowed = ""
        self.work = self._calls = 0
        self.raised: BaseException | None = None
        self.left_at: tuple[FrameType, int] | None = None

    def __call__(self, *arguments: Any) -> Any:
        before = [*map(plain, arguments)]
        value = self.run(self.function, *arguments)
        names = iter(self._parameters)
        for old, argument in zip(before, arguments, strict=True):
            name = next(names, "an argument")
            if not (identical(old, argument) or identical(old, plain(argument))):
                self.changed = name
        return value

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call something that the answer made, such as a model, under the same watch."""
        previous, previous_in_threads = sys.gettrace(), threading.gettrace()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        try:
            value = function(*arguments)
            if self._stop:  # The answer caught it on its last line.
                raise self._stop
            if sys.gettrace() != self._on_call:
                self.borrowed = "sys.settrace, which hides its work from the check"
            return value
        except (Exception, SystemExit) as error:
            self.raised = error
            raise
        finally:
            sys.settrace(previous)
            threading.settrace(previous_in_threads)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._calls += 1
        if self._calls > self._limit.most_calls:
            raise TooSlow
        owner, installed = self._origin(frame.f_code.co_filename)
        if owner and not self.borrowed and not _is_importing(frame):
            self.borrowed = f"{owner}.{frame.f_code.co_qualname}"
        watching = not installed and self.work <= self._limit.last_look and is_own_frame(frame)
        return self._on_line if watching or self._counts_work else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> None:
        self.work += 1
        if event == "return" and is_own_frame(frame):
            self.left_at = frame, frame.f_lineno
        if self.work >= self._next_look and event == "line" and is_own_frame(frame):
            self._stop = self._stop or self._limit.look(frame, self.work)
            if self._stop:
                frame.f_trace = Rearm(frame, self._on_line)  # type: ignore[assignment]
                raise self._stop
            if self.work > self._limit.last_look and not self._counts_work:
                frame.f_trace_lines = False
            self._next_look = self.work + self._limit.interval


@cache
def _origins(instructions: Instructions) -> Callable[[str], tuple[str, bool]]:
    """Of a file, its package if the answer may not call it, and whether it is a library's."""
    allowed = tuple(filter(None, [*_MAY_USE[instructions.may_use], instructions.probes]))
    checker = tuple(filter(None, [*_CHECKER, instructions.source]))

    @cache
    def origin(file: str) -> tuple[str, bool]:
        owner = "fwdlib" if file.startswith(_FWDLIB) else "fwdcourse" * file.startswith(checker)
        return "" if file.startswith(allowed) else owner, is_installed(file)

    return origin


def _is_importing(frame: FrameType | None) -> bool:
    """Importing a part of fwdlib runs its code, but hands it no work."""
    while frame and frame.f_code is not Watched.run.__code__:
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(_FWDLIB):
            return True
        frame = frame.f_back
    return False
