"""What a question consists of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from fwdcourse.checks.draw import Draw
from fwdcourse.checks.trial import Clue
from fwdcourse.probing.plain import Case
from fwdcourse.probing.records import Instructions

# "write" is code like the book's. The other tasks cannot be copied from the book or from fwdlib.
Task = Literal["write", "by hand", "adapt", "design", "repair", "expose", "backwards"]


@dataclass(frozen=True)
class Kind:
    """One kind of case: `make(draw)` returns the arguments, and is called `count` times."""

    label: str
    make: Callable[[Draw], Case]
    count: int = 3


@dataclass(frozen=True)
class NoLoop:
    """A kind of case on which the Python that runs must not grow with the input.

    `make(draw, n)` returns arguments whose sizes are about n.
    """

    make: Callable[[Draw, int], Case]
    label: str = "no Python loop"


ONCE = (Kind("your answer", lambda draw: (), count=1),)


@dataclass(frozen=True)
class Part:
    """What one test cell checks. A part is judged by a reference or by a rule, never both.

    Attributes:
        kinds: Its kinds of case; `ONCE` for an answer without arguments.
        reference: `reference(*case)` is the expected value.
        rule: `rule(value, *case)` raises `Wrong` unless the value has the stated properties.
            The value is any plain data at all, so read it with `as_array` and its kin.

    With neither, the part takes its question's.
    """

    kinds: Sequence[Kind | NoLoop]
    reference: Callable[..., Any] | None = None
    rule: Callable[..., None] | None = None


@dataclass(frozen=True, eq=False)
class Question:
    """An autograded question, whose answer is a function called `name`.

    Attributes:
        parameters: Names for a case's first entries, which a failure shows. If there are none,
            the expected value is the answer itself, so a failure keeps it back.
        parts: The stated parts by name. A question with a single part calls it "".
        clues: How to recognise known mistakes.
        advice: How to recognise what deserves a remark, but no deduction.
        tolerance: The error allowed in floats, as a share of 1 + the largest expected size.
        may_use: How much of fwdlib an answer may call. `Supplied` functions need "activations".
        probe: Where one call of the answer is not enough, the name of a function in the `probes.py`
            beside the question. `probe(answer, *case)` gets a `Watched` answer, and returns the
            value to judge.
        source: The path of the question's file. This and `probes` are filled in when it is loaded.
    """

    name: str
    task: Task
    parameters: Sequence[str]
    parts: Mapping[str, Part]
    reference: Callable[..., Any] | None = None
    rule: Callable[..., None] | None = None
    clues: Sequence[Clue] = ()
    advice: Sequence[Clue] = ()
    tolerance: float = 1e-6
    may_use: Literal["nothing", "activations", "fwdlib"] = "activations"
    probe: str = ""
    source: str = ""
    probes: str = ""

    @cached_property
    def instructions(self) -> Instructions:
        loops = any(isinstance(kind, NoLoop) for part in self.parts.values() for kind in part.kinds)
        about = self.name, tuple(self.parameters), self.may_use, loops
        return Instructions(*about, self.probe, self.probes, self.source)

    def part(self, name: str | None) -> Part:
        """The named part, with its reference or rule filled in."""
        if (name or "") not in self.parts:
            raise KeyError(f"{self.name} has the parts {list(self.parts)}, not {name!r}.")
        part = self._filled_parts[name or ""]
        if not (part.reference or part.rule):
            raise ValueError(f"{self.name} has neither a reference nor a rule.")
        return part

    @cached_property
    def _filled_parts(self) -> dict[str, Part]:
        return {
            name: part
            if part.reference or part.rule
            else Part(part.kinds, self.reference, self.rule)
            for name, part in self.parts.items()
        }
