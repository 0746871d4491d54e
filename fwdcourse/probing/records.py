"""What the probe is told, and what it reports. Every field is plain data."""

from typing import Any, NamedTuple


class Instructions(NamedTuple):
    """All that the probe knows of a question."""

    name: str
    parameters: tuple[str, ...]
    may_use: str
    counts_work: bool
    probe: str  # a function of `probes`, where one call of the answer is not enough
    probes: str  # the path of the question's own probes
    source: str  # the path of the question itself, which an answer may not call


class Observation(NamedTuple):
    """What the probe saw on one case."""

    value: Any = None
    absent: str = ""  # "undefined" or "unanswered", when there was nothing to run
    error: str = ""  # the class of the exception, if the answer raised one
    message: str = ""
    traceback: str = ""  # the student's own frames
    changed: str = ""  # the name of an argument that the answer changed
    borrowed: str = ""  # a function that the answer may not call, but did
    work: int = 0  # lines of Python run: a library's too, where the question counts them
    warning: str = ""
    stray: str = ""  # a notebook variable that the answer reads while ignoring an argument
    fault: str = ""  # how the probe itself failed
    printed: str = ""


class Place(NamedTuple):
    """A line of the student's, without its indentation, and the part of it to mark."""

    number: int = 0
    line: str = ""
    start: int = 0
    end: int = 0


class EditOutline(NamedTuple):
    number: int = 0  # among the edits of its rank
    kind: str = ""
    sites: int = 0  # at how many places it makes its change


class Review(NamedTuple):
    """A closer look at an answer, and at what it does on one case."""

    place: Any = Place()  # of the expression that raised an error, or of a search's unmet test
    error: str = ""  # "Class: message"
    construct: str = ""  # such as "Call np.zeros", "BinOp MatMult" or "Raise"
    operands: str = ""  # a line about each
    parameters: str = ""  # as the answer names them, between spaces
    unused: str = ""  # the parameters that it never reads
    kept: str = ""  # a variable that outlives the call, and that the call changes
    flaw: str = ""  # a kind of change that the code plainly needs
    flawed: Any = Place()  # and where
    ending: str = ""  # whether a return "ran", was "missed" or is "absent", where that is certain
    returns: Any = Place()  # of that return


SEARCH = "search"  # The construct of a loop that ended without finding a result.
# The names under which a stopped answer is reported, as if they were errors.
ENDLESS, TOO_SLOW = "EndlessLoop", "TooSlow"
