"""One student's running notebook, started again whenever it hangs or crashes."""

import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fwdcourse.grading.sandbox.limits import Limits
from fwdcourse.grading.sandbox.process import Stalled, StudentProcess
from fwdcourse.notebooks.probe_output import OUTPUT_CHARACTERS
from fwdcourse.notebooks.restarts import SHORT_SHARE, KeepsStopping, Restarts, Running, Stopped

NONSENSE = "sent the grader something unexpected"


class Overran(BaseException):
    """The submission as a whole cannot be finished, or at least not while others are running."""


class Session:
    """Only when it runs `alone` may the clock or a crash cost a student marks."""

    def __init__(
        self, control: socket.socket, limits: Limits, cells: Sequence[str], alone: bool
    ) -> None:
        self._control, self.limits, self._alone = control, limits, alone
        self._deadline = time.monotonic() + limits.total_seconds
        self._process: StudentProcess | None = None
        self.restarts = Restarts(cells)
        self.outputs: list[str] = []  # For each cell.
        self.impatient = False

    def start(self) -> StudentProcess:
        """Run the cells, unless the process that ran them is still there."""
        if self._process is None:
            try:
                self.restarts.run(self._load)
            except KeepsStopping as stop:
                raise Overran(f"Its cells had to be stopped again and again: one {stop}.") from None
        assert self._process
        return self._process

    def ask(self, *request: object) -> Any:
        process = self.start()
        with self._guarded():
            process.allow(self.limits.seconds * (SHORT_SHARE if self.impatient else 1))
            process.send(request)
            return self._reply(process)[1]

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _load(self) -> Iterator[Running]:
        self._process = process = StudentProcess(self._control, self.limits)
        with self._guarded():
            process.send(("load", self.restarts.cells, list(self.restarts.left_out)))
            while (reply := self._reply(process))[0] == "at":
                step = self._checked_step(reply[1])
                process.allow(self.limits.seconds * self.restarts.share_of_time(step))
                yield step
            self.outputs = self._checked_outputs(reply[1])

    def _checked_step(self, report: object) -> Running:
        match report:
            case (int(cell), int(line), bool(imports)) if 0 <= cell < len(self.restarts.cells):
                return Running(cell, line, imports)
        raise Stopped(NONSENSE)

    def _checked_outputs(self, outputs: object) -> list[str]:
        if not isinstance(outputs, list) or len(outputs) != len(self.restarts.cells):
            raise Stopped(NONSENSE)
        return [text[: 3 * OUTPUT_CHARACTERS] if isinstance(text, str) else "" for text in outputs]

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
