"""Start each page's kernel as a fork of a Python that has already imported the libraries.

Those imports take longer than most pages do. A page still has a process to itself, in which no
other page has run.
"""

import gc
import json
import os
import sys
from functools import cache
from importlib import import_module
from subprocess import PIPE, Popen
from typing import Any

import psutil

PRELOADED = ("ipykernel.kernelapp", "ipykernel.debugger", "matplotlib.pyplot")


class Kernel(psutil.Process):  # type: ignore[misc]
    """As much of a Popen as Jupyter asks for."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return None if self.is_running() else 0


def launch_kernel(command: list[str], cwd: str, env: dict[str, str], **_: Any) -> Kernel:
    """Stands in for Jupyter's function of this name."""
    parent = _parent_for(os.getpid(), json.dumps(env))
    arguments = command[command.index("ipykernel_launcher") + 1 :]
    print(json.dumps([arguments, cwd]), file=parent.stdin, flush=True)
    assert parent.stdout
    return Kernel(int(parent.stdout.readline()))


@cache
def _parent_for(worker: int, env: str) -> Popen[str]:
    """Each of Sphinx's workers has its own, which ends when the worker does."""
    command = [sys.executable, "-P", __file__]
    return Popen(command, stdin=PIPE, stdout=PIPE, env=json.loads(env), text=True)


def _fork_on_request() -> None:
    # A kernel would set this itself, but Matplotlib reads it when it is imported.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["JPY_PARENT_PID"] = str(os.getpid())
    kernelapp, *_ = map(import_module, PRELOADED)
    gc.freeze()
    for request in sys.stdin:
        if child := os.fork():
            os.waitpid(child, 0)
            continue
        arguments, folder = json.loads(request)
        os.chdir(folder)
        os.setsid()  # Jupyter signals the whole group, so this comes before it learns the id.
        print(os.getpid(), flush=True)
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        kernelapp.launch_new_instance(arguments)
        os._exit(0)


if __name__ == "__main__":
    _fork_on_request()
