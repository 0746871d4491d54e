"""The fork server: `python -m fwdcourse.grading.sandbox.server SETTINGS`.

It starts as a new interpreter with an empty environment and never sees a test, a reference or a
submission, so none can be found in the memory of a process that it forks. Each request on its
standard input brings two sockets. The new process gets the first. The server keeps the second, and
when that closes, however its holder came to an end, it kills the process and removes its folder.
"""

import contextlib
import gc
import importlib
import json
import os
import resource
import selectors
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import psutil

from fwdcourse.running import wire
from fwdcourse.running.kernel import Kernel
from fwdcourse.running.limits import FILE_BYTES, MB, OPEN_FILES, Limits
from fwdcourse.running.supplies import Supplies

CHANNEL = 3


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
        resource.RLIMIT_NOFILE: min(OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]),
        resource.RLIMIT_CORE: 0,
    }.items():
        # macOS may refuse the first. The grader also watches the memory in use from outside.
        with contextlib.suppress(ValueError):
            resource.setrlimit(kind, (most, most))


def send(message: object) -> None:
    unsent = wire.frame(message)
    while unsent:
        unsent = unsent[os.write(CHANNEL, unsent) :]


def main(home: Path) -> None:
    gc.disable()  # Collecting during the imports would leave holes for each student to copy.
    settings = json.loads(sys.argv.pop())
    limits, supplies = Limits(**settings["limits"]), Supplies(*settings["supplies"])
    (public := home / "public").mkdir()
    supplies.copy_files(public)
    tempfile.tempdir = str(home)
    for module in settings["preload"]:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    if limits.isolated:  # The kernel hides only the modules that come before it.
        from fwdcourse.grading.sandbox.confine import Confinement
    kernel = Kernel(supplies.probes)
    address_space = psutil.Process().memory_info().vms
    nothing = os.open(os.devnull, os.O_RDWR)
    confinement = Confinement(home) if limits.isolated else None

    def become_student(channel: int, scratch: Path) -> NoReturn:
        try:
            os.setsid()
            os.chdir(scratch)
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
            for standard in 0, 1, 2:
                os.dup2(nothing, standard)
            os.dup2(channel, CHANNEL)
            os.closerange(CHANNEL + 1, 4096)
            shutil.copytree(public, scratch, copy_function=shutil.copyfile, dirs_exist_ok=True)
            set_limits(limits, address_space)
            if confinement:
                confinement.enter(scratch)
            send((os.getpid(), str(scratch)))
            with open(CHANNEL, "rb") as stream:
                kernel.serve(lambda: wire.read(stream.read), send)
        except Exception as error:
            send(str(error))
        finally:
            os._exit(0)

    gc.freeze()  # Collecting would touch, and so copy, every page that the processes share.
    gc.enable()
    serve(socket.socket(fileno=0), become_student)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="fwdcourse-", ignore_cleanup_errors=True) as folder:
        main(Path(folder))
    os._exit(0)  # Unloading torch takes half a second.
