"""The fork server: `python -m fwdcourse.grading.sandbox.server SETTINGS`.

It starts as a new interpreter with an empty environment and never sees a test or a submission, so
neither can be found in the memory of a process that it forks. Each request on its standard input
brings two sockets. The new process gets the first. The server keeps the second, and when that one
closes, however its holder came to an end, it kills the process and removes its folder.
"""

import contextlib
import gc
import json
import os
import resource
import selectors
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import psutil

from fwdcourse.grading.sandbox import kernel
from fwdcourse.grading.sandbox.limits import FILE_BYTES, MB, OPEN_FILES, Limits


def serve(control: socket.socket, become_student: Callable[[int, Path], NoReturn]) -> None:
    selector = selectors.DefaultSelector()
    selector.register(control, selectors.EVENT_READ)
    running: dict[int, tuple[int, tempfile.TemporaryDirectory[str]]] = {}

    def stop(lifeline: int) -> None:
        pid, scratch = running.pop(lifeline)
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # Without isolation it can have children.
        os.waitpid(pid, 0)
        with contextlib.suppress(RecursionError):
            scratch.cleanup()
        selector.unregister(lifeline)
        os.close(lifeline)

    try:
        while True:
            for key, _ in selector.select():
                if key.fileobj is not control:
                    stop(key.fd)
                    continue
                request, sockets, _, _ = socket.recv_fds(control, 1, 2)
                if not request:
                    return
                channel, lifeline = sockets
                scratch = tempfile.TemporaryDirectory(prefix="scratch-", ignore_cleanup_errors=True)
                pid = os.fork()
                if pid == 0:
                    become_student(channel, Path(scratch.name))
                os.close(channel)
                running[lifeline] = pid, scratch
                selector.register(lifeline, selectors.EVENT_READ)
    finally:
        for lifeline in list(running):
            stop(lifeline)


def set_limits(limits: Limits, address_space: int) -> None:
    for kind, most in {
        resource.RLIMIT_AS: address_space + limits.memory_mb * MB,
        resource.RLIMIT_CPU: int(limits.total_seconds) + 1,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        # macOS may refuse the first. The grader also watches the memory in use from outside.
        with contextlib.suppress(ValueError):
            resource.setrlimit(kind, (most, most))


def main() -> None:
    settings = json.loads(sys.argv.pop())
    limits = Limits(**settings["limits"])
    kernel.prepare(settings["preload"])
    confinement = None
    if limits.isolated:
        from fwdcourse.grading.sandbox.confine import Confinement

        confinement = Confinement()
    address_space = psutil.Process().memory_info().vms
    nothing = os.open(os.devnull, os.O_RDWR)

    def become_student(channel: int, scratch: Path) -> NoReturn:
        try:
            os.setsid()
            os.chdir(scratch)
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
            sys.path.append(str(scratch))
            for standard in 0, 1, 2:
                os.dup2(nothing, standard)
            os.dup2(channel, kernel.CHANNEL)
            os.closerange(kernel.CHANNEL + 1, 4096)
            set_limits(limits, address_space)
            if confinement:
                confinement.enter(scratch)
            kernel.send((os.getpid(), str(scratch)))
            kernel.Kernel().serve()
        except Exception as error:
            kernel.send(repr(error))
        finally:
            os._exit(0)

    gc.freeze()  # Collecting would touch, and so copy, every page that the processes share.
    serve(socket.socket(fileno=0), become_student)
    os._exit(0)  # Unloading torch takes half a second.


if __name__ == "__main__":
    main()
