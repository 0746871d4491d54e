"""Runs an answer on cases, and reports what it did."""

import ast
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cached_property
from io import TextIOBase
from time import process_time
from typing import Any

import numpy as np

from fwdcourse.probing import floats, reading
from fwdcourse.probing.edits import Edit, edits_of
from fwdcourse.probing.edits.sorts import Sorts
from fwdcourse.probing.failure import examine, examine_search, own_frames
from fwdcourse.probing.loading import load
from fwdcourse.probing.plain import Case, entries, identical, plain
from fwdcourse.probing.program import Program
from fwdcourse.probing.records import EditOutline, Instructions, Observation, Place, Review
from fwdcourse.probing.source import MOST_CHARACTERS, place_of
from fwdcourse.probing.stopping import (
    FIRST_LOOK,
    SHARE_AFTER_A_STOP,
    EarlyLimit,
    Limit,
    OutsideLimit,
    Stop,
    TightLimit,
    TooSlow,
)
from fwdcourse.probing.watching import ProbeFault, Watched

MOST_PRINTED = 1000
MOST_EDITED_ENTRIES = 20_000

# `ask(request, *arguments)` calls that method of a Probe, in this process or in another.
Ask = Callable[..., Any]
# The edits that make a version of the answer. Each is a rank, and a number within it.
Version = tuple[tuple[int, int], ...]

# The answers that ran out of time here, so that their other parts need not wait as long.
_STOPPED: dict[str, tuple[object, str]] = {}


class Probe:
    """One answer, and the requests that a judge may make of it. Only plain data goes in and out.

    `answer` is None if the notebook does not define it. With `timed_outside`, another process
    stops an answer that takes too long.
    """

    def __init__(
        self, instructions: Instructions, answer: Any, timed_outside: bool = False
    ) -> None:
        self._instructions, self._answer = instructions, answer
        self._timed_outside = timed_outside
        self._printed = _Printed()
        self._raised: BaseException | None = None
        self._last: Watched | None = None
        self._bases: dict[Version, Any] = {}
        self._edits: dict[tuple[Version, int], list[Edit]] = {}

    def ask(self, request: str, *arguments: Any) -> Any:
        return getattr(self, request)(*arguments)

    def observe(self, cases: Sequence[Case], explain: bool) -> list[Observation]:
        """With `explain`, also gather what only a failure's message needs."""
        if self._answer is None:
            return [Observation(absent="undefined")] * len(cases)
        if reading.is_stub(self._answer):
            return [Observation(absent="unanswered")] * len(cases)
        stray = reading.stray_variable(self._answer) if explain else ""
        observations, limit = [], self._new_limit()
        with self._quietly("warn") as warned:
            for case in cases:
                seen = self._run(self._answer, case, limit)
                warning = str(warned[0].message)[:MOST_CHARACTERS] if warned else ""
                if (printed := self._printed.take()) or warning or stray:
                    seen = seen._replace(warning=warning, stray=stray, printed=printed)
                observations.append(seen)
                warned.clear()
                if isinstance(self._raised, Stop):
                    break
        if isinstance(self._raised, TooSlow):
            _STOPPED[self._instructions.name] = self._code()
        return observations + observations[-1:] * (len(cases) - len(observations))

    def long_loop(self, cases: Sequence[Case]) -> str:
        """The line of a loop that goes on and on in one of the cases, if there is one."""
        with self._quietly("ignore"):
            for case in cases:
                seen = self._run(self._answer, case, EarlyLimit())
                if isinstance(self._raised, Stop):
                    return seen.traceback
        return ""

    def review(self, case: Case, strict: bool) -> Review:
        """With `strict`, NumPy raises an error where it would make a NaN or an infinity."""
        answer = self._answer
        before = reading.lasting_variables(answer)
        with self._quietly("raise" if strict else "ignore"):
            run = floats.raising(answer) if strict and sys.platform == "emscripten" else answer
            seen = self._run(run, case, self._new_limit())
            review = examine(self._raised) if self._raised and seen.error else Review()
        after = reading.lasting_variables(answer)
        if seen.value is None and not seen.error and self._last and self._last.left_at:
            frame, line = self._last.left_at
            if search := reading.unmet_condition(frame.f_code, line):
                with self._quietly("ignore"):
                    review = examine_search(frame, *search)
            ending, returns = reading.ending(frame.f_code, line)
            review = review._replace(ending=ending, returns=returns)
        flaw, flawed = reading.flaw(self._program)
        return review._replace(
            parameters=" ".join(reading.parameters(answer)),
            unused=" ".join(reading.unused_parameters(answer)),
            kept=next((name for name in after if not identical(before.get(name), after[name])), ""),
            flaw=flaw,
            flawed=flawed,
        )

    def edits(self, version: Version, rank: int, case: Case, most: int) -> list[EditOutline]:
        """The further edits of one rank that suit the values which this case brings."""
        if not self._program.editable:
            return []
        edits = list(enumerate(self._edits_of(version, rank)))
        if version or rank:  # A helper from another cell is most often one that the task supplies.
            files = self._program.files
            edits = [(n, edit) for n, edit in edits if files[edit.definition] == files[-1]]
        if any(change.needs for _, edit in edits for _, change in edit.changes):
            sorts = Sorts(self._tree(version))
            finished = False
            with self._quietly("ignore"), suppress(Exception):
                answer = self._program.build(sorts.tree, _note=sorts.note)
                seen = self._run(answer, case, TightLimit(FIRST_LOOK))
                finished = not (seen.error or seen.fault)
            edits = [(n, edit) for n, edit in edits if sorts.suit(edit, finished)]
        return [EditOutline(n, edit.kind, len(edit.changes)) for n, edit in edits[:most]]

    def place(self, version: Version) -> Place:
        """Where the last edit of a version is."""
        edit = self._last_edit(version)
        return place_of(self._program.files[edit.definition], edit.changes[0][1].mark)

    def observe_edited(
        self, versions: Sequence[Version], cases: Sequence[Case], most_steps: int, seconds: float
    ) -> list[Observation]:
        """Each version on each case, for as long as `seconds` of CPU time last."""
        limit, deadline = TightLimit(most_steps), process_time() + seconds
        observations: list[Observation] = []
        with self._quietly("ignore"):
            for version in versions:
                answer = None
                with suppress(Exception):
                    answer = self._program.build(self._tree(version))
                for case in cases:
                    if answer is None or process_time() > deadline:
                        observations.append(Observation(fault="It was not run."))
                        continue
                    seen = self._run(answer, case, limit)
                    if isinstance(self._raised, Stop) or entries(seen.value) > MOST_EDITED_ENTRIES:
                        answer, seen = None, Observation(error="TooLarge", work=seen.work)
                    observations.append(seen)
        return observations

    def _new_limit(self) -> Limit:
        if self._timed_outside:
            return OutsideLimit()
        stopped = _STOPPED.get(self._instructions.name)
        return Limit(SHARE_AFTER_A_STOP if stopped and stopped == self._code() else 1)

    def _code(self) -> tuple[object, str]:
        """This changes when the answer's cell is run again, or a helper is edited."""
        return self._answer, ast.dump(self._program.tree)

    @cached_property
    def _program(self) -> Program:
        return Program(self._answer)

    def _tree(self, version: Version) -> Any:
        if not version:
            return self._program.tree
        if version in self._bases:
            return self._bases[version]
        return self._last_edit(version).applied_to(self._tree(version[:-1]))

    def _last_edit(self, version: Version) -> Edit:
        rank, number = version[-1]
        return self._edits_of(version[:-1], rank)[number]

    def _edits_of(self, version: Version, rank: int) -> list[Edit]:
        if (version, rank) not in self._edits:
            self._bases[version] = self._tree(version)  # Its edits hold this very tree's nodes.
            self._edits[version, rank] = edits_of(self._bases[version], rank)
        return self._edits[version, rank]

    @contextmanager
    def _quietly(self, on_bad_float: Any) -> Iterator[list[warnings.WarningMessage]]:
        self._printed.take()
        with (
            redirect_stdout(self._printed),
            redirect_stderr(self._printed),
            warnings.catch_warnings(record=True, action="always") as warned,
            np.errstate(all=on_bad_float, under="ignore"),
        ):
            yield warned

    def _run(self, answer: Any, case: Case, limit: Limit) -> Observation:
        told = self._instructions
        watched = self._last = Watched(told, answer, limit)
        self._raised = None
        try:
            run = getattr(load(told.probes), told.probe) if told.probe else Watched.__call__
            value = plain(run(watched, *plain(case)))
        except (Exception, SystemExit, ProbeFault, Stop) as error:
            kind, message = type(error).__name__, str(error)[:MOST_CHARACTERS]
            self._raised, frames = error, own_frames(error)
            if isinstance(error, ProbeFault):
                return Observation(fault=message)
            if error is not watched.raised and not frames:
                return Observation(fault=f"{kind}: {message}")
            seen = Observation(error=kind, message=message, traceback=frames)
            return seen._replace(borrowed=watched.borrowed, work=watched.work)
        changed, borrowed = watched.changed, watched.borrowed
        return Observation(value, changed=changed, borrowed=borrowed, work=watched.work)


class _Printed(TextIOBase):
    """Keeps the start of what is written to it."""

    encoding = "utf-8"
    _text = ""

    def write(self, text: str) -> int:
        self._text += text[: MOST_PRINTED - len(self._text)]
        return len(text)

    def take(self) -> str:
        text, self._text = self._text, ""
        return text
