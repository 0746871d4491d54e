"""The grader's end of the sandbox: starting a student's process, talking to it and watching it."""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

import psutil

from fwdcourse.running import wire
from fwdcourse.running.limits import MB, SCRATCH_BYTES, THREADS, Limits
from fwdcourse.running.session import Abandoned, Stalled, Stopped
from fwdcourse.running.supplies import Supplies

WATCH_SECONDS = 0.1
START_SECONDS = 600
CHUNK_BYTES = 2**16
CRASHED = "crashed or ended the Python process"
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Larger pages are quicker to fork.
    "CUDA_VISIBLE_DEVICES": "",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "NBGRADER_EXECUTION": "autograde",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
# Where libraries, scratch space and Matplotlib's font list are. No other variable is passed on.
INHERITED = ("LD_LIBRARY_PATH", "TMPDIR", "HOME")


class SandboxFault(Abandoned):
    """The sandbox itself failed, before any of the student's code ran."""


@contextlib.contextmanager
def fork_server(
    limits: Limits, preload: Iterable[str], supplies: Supplies
) -> Iterator[socket.socket]:
    """Run a fork server. Any number of processes may share the socket that this yields."""
    control, theirs = socket.socketpair()
    settings = json.dumps(
        {"limits": asdict(limits), "preload": list(preload), "supplies": supplies}
    )
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    search_path = os.pathsep.join(filter(None, sys.path))
    with control:
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.server", settings],
                env=ENVIRONMENT | inherited | {"PYTHONPATH": search_path},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,  # It outlives a killed grader just long enough to tidy up.
            )
        try:
            yield control
        finally:
            with contextlib.suppress(OSError):
                control.shutdown(socket.SHUT_RDWR)
            server.wait()


class StudentProcess:
    """One forked process. Nothing that it sends after its greeting is trusted."""

    def __init__(self, control: socket.socket, limits: Limits) -> None:
        self._limits = limits
        self._channel, channel = socket.socketpair()
        self._lifeline, lifeline = socket.socketpair()
        try:
            with channel, lifeline:
                socket.send_fds(control, [b"."], [channel.fileno(), lifeline.fileno()])
                # macOS can lose a socket that is closed while on its way.
                select.select([self._channel, control], [], [], START_SECONDS)
            self._channel.settimeout(START_SECONDS)
            with self._channel.makefile("rb") as stream:
                greeting = wire.read(stream.read)
            if isinstance(greeting, str):
                raise OSError(greeting)
            pid, self._scratch = greeting
            self._process = psutil.Process(pid)
        except (OSError, EOFError) as error:
            self.close()
            raise SandboxFault(f"the sandbox did not start: {error}") from error
        self._channel.settimeout(WATCH_SECONDS)
        self._unread = bytearray()
        self.allow(limits.seconds)

    def close(self) -> None:
        self._channel.close()
        self._lifeline.close()

    def allow(self, seconds: float) -> None:
        """Start a new step, which may compute for this long, and wait for as long again."""
        self._seconds = seconds
        self._cpu_at_start: float | None = None
        self._waits = 0
        self._watched = time.monotonic()

    def send(self, message: object) -> None:
        unsent = memoryview(wire.frame(message))
        while unsent:
            unsent = unsent[self._watching(self._channel.send, unsent) or 0 :]

    def receive(self) -> Any:
        try:
            return wire.read(self._read)
        except wire.Malformed as error:
            raise Stopped(f"sent the grader {error}") from error

    def _read(self, size: int) -> bytes:
        while len(self._unread) < size:
            if (chunk := self._watching(self._channel.recv, CHUNK_BYTES)) == b"":
                raise Stalled(CRASHED)
            self._unread += chunk or b""
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def _watching(self, transfer: Callable[[Any], Any], argument: object) -> Any:
        """What the transfer gives, or None if it could not start in time."""
        try:
            if time.monotonic() - self._watched >= WATCH_SECONDS:
                self._watch()
            return transfer(argument)
        except TimeoutError:
            return None
        except (ConnectionError, psutil.Error) as error:
            raise Stalled(CRASHED) from error

    def _watch(self) -> None:
        """Enforce the limits from outside, where the student's code cannot catch or lift them."""
        self._watched = time.monotonic()
        process = self._process
        cpu = sum(process.cpu_times()[:2])
        if self._cpu_at_start is None:
            self._cpu_at_start = cpu
        computed = cpu - self._cpu_at_start
        # Linux tells queueing for a core, which is free, from waiting. macOS calls both running.
        self._waits += sys.platform != "linux" or process.status() != psutil.STATUS_RUNNING
        waited = self._waits * WATCH_SECONDS - (sys.platform != "linux") * computed
        if computed > self._seconds:
            raise Stopped(f"used more than {self._seconds:g} s of CPU time")
        if waited > self._seconds:
            raise Stalled(f"waited for more than {self._seconds:g} s")
        if process.memory_info().rss > (self._limits.memory_mb + 1024) * MB:
            raise Stopped(f"used more than {self._limits.memory_mb} MB of memory")
        if process.num_threads() > THREADS:
            raise Stopped(f"started more than {THREADS} threads")
        if _too_full(self._scratch):
            raise Stopped(f"wrote more than {SCRATCH_BYTES // MB} MB of files")


def _too_full(scratch: str) -> bool:
    size, folders = 0, [scratch]
    try:
        while folders and size <= SCRATCH_BYTES:
            with contextlib.suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    # Counting 64 KB for each entry also bounds their number, and this walk.
                    size += max(entry.stat(follow_symlinks=False).st_size, 2**16)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    except OSError:
        return True  # A folder that cannot be measured could hold anything.
    return size > SCRATCH_BYTES
