"""What runs beside the student's code: it reports on their answers, and judges nothing."""

import mmap
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from fwdcourse.probing.loading import load
from fwdcourse.probing.probe import Probe
from fwdcourse.probing.records import Instructions
from fwdcourse.running import wire
from fwdcourse.running.guard import Guard
from fwdcourse.running.limits import MB, THREADS
from fwdcourse.running.printing import cut, describe
from fwdcourse.running.shell import Shell

SPARE_MEMORY = 128 * MB

# All that a test can do with an object of the student's. Arithmetic and comparisons are left out,
# since an object could answer them so as to pass any test.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getitem": operator.getitem,
    **{do.__name__: do for do in (getattr, setattr, isinstance, len, bool, list, repr, str)},
}


class Kernel:
    """Make one before forking, with the paths of the probes that it will need.

    A request is the position up to which the cells must have run, a method, and its arguments.
    """

    def __init__(self, probes: Iterable[str]) -> None:
        for path in probes:
            load(path)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(0)
            torch.backends.mps.is_available = lambda: False  # Metal does not survive a fork.
        self._guard = Guard()
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}  # By id, so that one object has one handle.
        self._ran_cells = False
        self._probe: Probe | None = None

    def serve(self, receive: Callable[[], Any], send: Callable[[object], None]) -> NoReturn:
        """The first message holds the cells, and every later one a request."""
        self._send = send
        self._guard.seal(lambda what: send(("reached", what)))
        cells, left_out, as_written = receive()
        self._shell = Shell(cells, set(left_out), as_written, self._guard, self._announce)
        while True:
            position, action, *arguments = receive()
            try:
                self._advance(position)
                reply = getattr(self, action)(*arguments)
                self._guard.inspect_checker()
                self._require_health()
                send(("done", reply))
            except wire.NotPlain as error:
                send(("done", ("not plain", str(error))))
            except BaseException as error:
                self._stop(f"raised {describe(error)}")

    def probe(self, packed: bytes) -> bytes:
        """A search makes many requests of one probe, which keeps the edits that it has listed."""
        told, *request = wire.unpack(packed)
        instructions = Instructions(*told)
        # Every check begins by observing, when the answer or its helpers may have changed.
        if request[0] == "observe" or not self._probe:
            answer = self._shell.function(instructions.name)
            self._probe = Probe(instructions, answer, timed_outside=True)
        return wire.pack(self._probe.ask(*request))

    def history(self) -> object:
        """What each cell printed, and the errors so far."""
        return [cut(output.getvalue()) for output in self._shell.outputs], self._shell.mishaps

    def fetch(self, name: str, function_wanted: bool) -> object:
        if function_wanted and callable(function := self._shell.function(name)):
            return self._returned(function, [])
        if name not in self._shell.namespace:
            return "raised", ("NameError", f"NameError: {name} is not defined")
        return self._returned(self._shell.namespace[name], [])

    def apply(self, operation: str, args: tuple[Any, ...], options: dict[str, Any]) -> object:
        """The arguments go back too, as the operation left them."""
        try:
            args, options = wire.map_leaves((args, options), self._object)
            value = _OPERATIONS[operation](*args, **options)
        except Exception as error:
            kind = next(c for c in type(error).__mro__ if c.__module__ == "builtins")
            return "raised", (kind.__name__, describe(error))
        return self._returned(value, [*args[1:], *options.values()])

    def _returned(self, value: Any, arguments: list[Any]) -> object:
        return "returned", wire.map_leaves((value, arguments), self._handle)

    def _handle(self, value: Any) -> Any:
        """What is not plain data stays here."""
        if wire.is_plain(value):
            return value
        number = self._numbers.setdefault(id(value), len(self._objects))
        self._objects[number : number + 1] = [value]
        kind = "iterator" if isinstance(value, Iterator) else type(value).__name__
        return wire.Handle(os.getpid(), number, kind)

    def _object(self, value: Any) -> Any:
        if not isinstance(value, wire.Handle):
            return value
        if value.process != os.getpid():
            raise ReferenceError("This object was lost when Python had to be started again.")
        return self._objects[value.number]

    def _advance(self, position: int) -> None:
        self._ran_cells = False
        self._shell.advance(position)
        if self._ran_cells:
            self._require_health()
            self._guard.inspect_checker()
            self._send(("at", None))

    def _announce(self, *step: object) -> None:
        self._require_health()
        self._ran_cells = True
        self._send(("at", step))

    def _require_health(self) -> None:
        """Blame the step that used something up, rather than the later ones that would fail."""
        self._shell.end_if_forked()
        if threading.active_count() > THREADS:
            self._stop(f"started more than {THREADS} threads")
        try:
            mmap.mmap(-1, SPARE_MEMORY, access=mmap.ACCESS_COPY).close()
        except (OSError, MemoryError):
            self._stop("used up the memory that is allowed")

    def _stop(self, reason: str) -> None:
        self._send(("stop", reason))
        os._exit(0)
