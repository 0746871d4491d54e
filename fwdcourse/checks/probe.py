"""Runs an answer and reports what it did. This is the only part that touches a student's code."""

import dis
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import TextIOBase
from linecache import getline
from traceback import walk_tb
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from fwdcourse.checks.plain import Case, Opaque, identical, plain
from fwdcourse.checks.question import NoLoop, Question
from fwdcourse.checks.trial import Observation

MOST_FRAMES = 4
MOST_CHARACTERS = 400

_LIBRARIES = {"fwdcourse", "fwdlib", "numpy", "scipy", "torch", *sys.stdlib_module_names}
_MAY_USE = {
    "nothing": ("fwdcourse.checks.plain",),
    "activations": ("fwdcourse.checks.plain", "fwdlib.activations", "fwdlib.arrays"),
    "fwdlib": ("fwdcourse.checks.plain", "fwdlib"),
}


class Watched:
    """An answer under observation. Call it as you would the answer."""

    def __init__(self, question: Question, answer: Any, count_work: bool) -> None:
        self._question, self.function = question, answer
        self._allowed = _MAY_USE[question.may_use]
        self._local_tracer = self._on_line if count_work else None
        self.changed = self.borrowed = ""
        self.work = 0

    def __call__(self, *arguments: Any) -> Any:
        before = [plain(argument) for argument in arguments]
        value = self.run(self.function, *arguments)
        names = iter(self._question.parameters)
        for old, argument in zip(before, arguments, strict=True):
            name = next(names, "an argument")
            if not identical(old, plain(argument)):
                self.changed = name
        return value

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call something that the answer made, such as a model, under the same watch."""
        previous, previous_in_threads = sys.gettrace(), threading.gettrace()
        sys.settrace(self._on_call)
        threading.settrace(self._on_call)
        try:
            value = function(*arguments)
            if sys.gettrace() != self._on_call:
                self.borrowed = "sys.settrace, which hides its work from the check"
            return value
        finally:
            sys.settrace(previous)
            threading.settrace(previous_in_threads)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        module = _module(frame)
        if module.startswith(("fwdlib", "fwdcourse")) and not self.borrowed:
            is_probe = module.rpartition(".")[2].startswith("probe")
            if not is_probe and not module.startswith(self._allowed):
                self.borrowed = f"{module.partition('.')[0]}.{frame.f_code.co_qualname}"
        return self._local_tracer

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.work += 1
        return self._local_tracer


def observe(
    question: Question, answer: Any, cases: Sequence[Case], explain: bool = False
) -> list[Observation]:
    """Run `answer` on each case. `answer` is None if the notebook does not define it.

    With `explain`, also gather what only a failure's message needs.
    """
    if answer is None:
        return [Observation(absent="undefined")] * len(cases)
    if _is_stub(answer):
        return [Observation(absent="unanswered")] * len(cases)
    count_work = any(
        isinstance(kind, NoLoop) for part in question.parts.values() for kind in part.kinds
    )
    stray = _stray_variable(answer) if explain else ""
    observations = []
    with (
        redirect_stdout(_Silence()),
        redirect_stderr(_Silence()),
        warnings.catch_warnings(record=True, action="always") as warned,
        np.errstate(all="warn", under="ignore"),
    ):
        for case in cases:
            seen = _observe_case(question, Watched(question, answer, count_work), case)
            warning = str(warned[0].message)[:MOST_CHARACTERS] if warned else ""
            observations.append(seen._replace(warning=warning, stray=stray))
            warned.clear()
    return observations


def _observe_case(question: Question, watched: Watched, case: Case) -> Observation:
    arguments = plain(case)
    try:
        value = question.probe(watched, *arguments) if question.probe else watched(*arguments)
        return Observation(
            plain(value), changed=watched.changed, borrowed=watched.borrowed, work=watched.work
        )
    except (Exception, SystemExit) as error:
        return Observation(
            error=type(error).__name__,
            message=str(error)[:MOST_CHARACTERS],
            traceback=_own_frames(error),
            borrowed=watched.borrowed,
        )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _own_frames(error: BaseException) -> str:
    own = [
        (frame.f_code, line)
        for frame, line in walk_tb(error.__traceback__)
        if _module(frame).partition(".")[0] not in _LIBRARIES
    ]
    return "\n".join(
        f"line {line}, in {code.co_name}:\n"
        f"  {getline(code.co_filename, line).strip()[:MOST_CHARACTERS]}"
        for code, line in own[-MOST_FRAMES:]
    )


def _is_stub(answer: Any) -> bool:
    if not isinstance(answer, FunctionType):
        return False
    code = answer.__code__
    return code.co_names == ("NotImplementedError",) and not any(
        step.opname.startswith(("STORE", "RETURN")) for step in dis.get_instructions(code)
    )


def _stray_variable(answer: Any) -> str:
    """A global array or list that the answer reads although it never reads some argument."""
    if not isinstance(answer, FunctionType):
        return ""
    code = answer.__code__
    steps = list(dis.get_instructions(code))
    used = {
        name
        for step in steps
        if "LOAD" in step.opname and step.opname != "LOAD_GLOBAL"
        for name in (step.argval if isinstance(step.argval, tuple) else (step.argval,))
        if isinstance(name, str)
    }
    required = code.co_argcount - len(answer.__defaults__ or ())
    if used.issuperset(code.co_varnames[:required]):
        return ""
    for step in steps:
        value = answer.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        if value is not None and not isinstance(plain(value), Opaque):
            return str(step.argval)
    return ""


class _Silence(TextIOBase):
    def write(self, text: str) -> int:
        return len(text)
