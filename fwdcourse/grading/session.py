"""One student's running notebook, started again whenever it hangs or crashes."""

import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fwdcourse.grading.sandbox.limits import OUTPUT_CHARACTERS, Limits
from fwdcourse.grading.sandbox.process import Stalled, Stopped, StudentProcess

# After a hang more are likely, so what is like it gets this share of the time.
SHORT_SHARE = 0.2
MOST_RESTARTS = 30
NONSENSE = "sent the grader something unexpected"


class Overran(BaseException):
    """The submission as a whole cannot be finished, or at least not while others are running."""


class Session:
    """Only when it runs `alone` may the clock or a crash cost a student marks."""

    def __init__(
        self, control: socket.socket, limits: Limits, cells: Sequence[str], alone: bool
    ) -> None:
        self._control, self.limits, self._cells, self._alone = control, limits, list(cells), alone
        self._deadline = time.monotonic() + limits.total_seconds
        self._process: StudentProcess | None = None
        self.left_out: dict[tuple[int, int], str] = {}  # Why, for each cell and line.
        self.outputs: list[str] = []  # For each cell.
        self.impatient = False

    def start(self) -> StudentProcess:
        """Run the cells. A statement that is stopped is left out, and they are run again."""
        while self._process is None:
            self._process = process = StudentProcess(self._control, self.limits)
            place = (0, 0)
            try:
                with self._guarded():
                    process.send(("load", self._cells, list(self.left_out)))
                    while (reply := self._reply(process))[0] == "at":
                        place = self._begin_statement(process, reply[1])
                    self.outputs = self._checked_outputs(reply[1])
            except Stopped as stop:
                if place in self.left_out or len(self.left_out) == MOST_RESTARTS:
                    raise Overran(
                        f"Its cells had to be stopped again and again: one {stop}."
                    ) from None
                self.left_out[place] = str(stop)
        return self._process

    def ask(self, *request: object) -> Any:
        process = self.start()
        with self._guarded():
            process.allow(self._seconds(short=self.impatient))
            process.send(request)
            return self._reply(process)[1]

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _begin_statement(self, process: StudentProcess, report: object) -> tuple[int, int]:
        match report:
            case (int(cell), int(line), bool(imports)) if 0 <= cell < len(self._cells):
                process.allow(self._seconds(short=len(self.left_out) > 1 and not imports))
                return cell, line
        raise Stopped(NONSENSE)

    def _checked_outputs(self, outputs: object) -> list[str]:
        if not isinstance(outputs, list) or len(outputs) != len(self._cells):
            raise Stopped(NONSENSE)
        return [text[: 3 * OUTPUT_CHARACTERS] if isinstance(text, str) else "" for text in outputs]

    def _seconds(self, short: bool) -> float:
        return self.limits.seconds * (SHORT_SHARE if short else 1)

    def _reply(self, process: StudentProcess) -> tuple[str, Any]:
        if time.monotonic() > self._deadline:
            raise Overran(f"It ran for more than {self.limits.total_seconds:g} s in all.")
        match process.receive():
            case ("stop", str(reason)):
                raise Stopped(reason[:OUTPUT_CHARACTERS])
            case ("at" | "done" as kind, content):
                return kind, content
        raise Stopped(NONSENSE)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as stop:
            self.close()
            if isinstance(stop, Stalled) and not self._alone:
                raise Overran(f"It {stop}.") from None
            raise
