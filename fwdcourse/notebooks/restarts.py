"""A statement that hangs or crashes is left out, and the notebook is run again without it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

STEP_SECONDS = 10.0
# After a hang more are likely, so what is like it gets this share of the time.
SHORT_SHARE = 0.2
MOST_RESTARTS = 30

Place = tuple[int, int]  # A statement's cell and line.


class Running(NamedTuple):
    """Announced before each statement, so that a hang or a crash can be put down to it."""

    cell: int
    line: int
    imports: bool


class Stopped(BaseException):
    """The student's process is gone. The message continues a sentence about what was running.

    No `except Exception` in a test can hide it.
    """


class KeepsStopping(Exception):
    """Leaving statements out does not help. The message is that of the last stop."""


class Restarts:
    """`left_out` says why each statement had to be stopped."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = list(cells)
        self.left_out: dict[Place, str] = {}

    def run(self, attempt: Callable[[], Iterator[Running]]) -> None:
        """Repeat `attempt`, which yields each statement as it begins, until it reaches the end."""
        while True:
            place = None
            try:
                for step in attempt():
                    place = step.cell, step.line
                return
            except Stopped as stop:
                if place is None or place in self.left_out or len(self.left_out) == MOST_RESTARTS:
                    raise KeepsStopping(str(stop)) from None
                self.left_out[place] = str(stop)

    def share_of_time(self, step: Running) -> float:
        return SHORT_SHARE if len(self.left_out) > 1 and not step.imports else 1.0

    def notes(self) -> Iterator[str]:
        for (cell, line), why in self.left_out.items():
            text = "".join(self.cells[cell].split("\n")[line - 1 : line]).strip()
            yield f"The statement `{text[:60]}` {why}, so the notebook was run without it."
