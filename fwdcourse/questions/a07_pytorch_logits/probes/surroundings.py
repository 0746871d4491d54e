"""Gives an answer the same surroundings on every computer, and afterwards puts everything back."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

import torch

CPU = torch.device("cpu")

# A small dict may map devices to their functions. A large one is data.
LARGEST_TABLE = 16

# For each module, the functions that an answer gets in place of its own.
Fakes = dict[Any, dict[str, Callable[..., Any]]]

NO_GPU: Fakes = {
    module: {"is_available": lambda: False}
    for module in (torch.cuda, torch.mps, torch.backends.mps, torch.accelerator)
}

# Jupyter's other threads keep the real functions, as does a module first imported during a check.
_this_thread = threading.local()


@contextmanager
def usual_defaults(*functions: Any, fakes: Fakes = NO_GPU) -> Iterator[Iterable[Any]]:
    """Give `functions` a fixed seed, PyTorch's defaults and `fakes`. Yields what they can read."""
    with ExitStack() as undo, torch.enable_grad():
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(0)
        undo.callback(_default_to, torch.get_default_dtype())
        _default_to(torch.float32)
        if not torch.empty(0).is_cpu:
            undo.enter_context(CPU)
        stand_ins: dict[int, Any] = {}
        for module, replacements in fakes.items():
            names = module.__dict__
            real = {name: names.get(name) for name in replacements}
            undo.callback(_put_back, names, real)
            for name, fake in replacements.items():
                names[name] = fake if isinstance(fake, type) else _stand_in(module, name)
                if real[name] is not None:
                    stand_ins[id(real[name])] = names[name]
        variables = _Variables(stand_ins, undo)
        for function in functions:
            variables.visit(function)
        undo.callback(delattr, _this_thread, "fakes")
        _this_thread.fakes = fakes
        yield variables.seen.values()


def _default_to(dtype: torch.dtype) -> None:
    if torch.get_default_dtype() != dtype:  # Setting it is slow.
        torch.set_default_dtype(dtype)


def _put_back(names: dict[str, Any], real: dict[str, Any]) -> None:
    """An answer may have been written with a newer PyTorch, so some fakes stood for nothing."""
    names.update(real)
    for name, function in real.items():
        if function is None:
            del names[name]


@cache
def _stand_in(module: Any, name: str) -> Any:
    real = vars(module).get(name)

    def call(*args: Any, **options: Any) -> Any:
        fakes = getattr(_this_thread, "fakes", {})
        return fakes.get(module, {}).get(name, real)(*args, **options)

    # Unlike a function, and like a built-in clock, this does not become a method in a class.
    return staticmethod(call)


def _without_gpu(name: str, value: Any) -> Any:
    """What a notebook's `device` or `use_cuda` would hold on a computer with no GPU."""
    if type(value) is torch.device and value.type not in ("cpu", name.lower()):
        return CPU
    if type(value) is str and "dev" in name.lower() and re.fullmatch(r"(cuda|mps)(:\d+)?", value):
        return "cpu"
    return False if value is True and re.search("cuda|mps|gpu", name.lower()) else value


@lru_cache(maxsize=64)
def _global_names(code: CodeType) -> set[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*map(_global_names, inner))


class _Variables:
    """Swaps what a function reads from the notebook, such as `from time import time as now`."""

    def __init__(self, stand_ins: dict[int, Any], undo: ExitStack) -> None:
        self._stand_ins, self._undo = stand_ins, undo
        self.seen: dict[int, Any] = {}

    def visit(self, value: Any) -> None:
        if id(value) in self.seen:
            return
        self.seen[id(value)] = value
        if isinstance(value, FunctionType):
            self._visit_function(value)
        elif type(value) is dict and len(value) <= LARGEST_TABLE:
            self._swap_items(value, value)
        elif isinstance(value, partial):
            self.visit(value.keywords)
            self.visit(value.func)
        elif getattr(value, "__module__", "") == "__main__":
            for name, member in list(getattr(value, "__dict__", {}).items()):
                self._swap(name, member, partial(setattr, value, name))
            self.visit(type(value))

    def _visit_function(self, function: FunctionType) -> None:
        code = function.__code__
        # A library's decorator holds the student's function in its closure.
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The cell is empty.
                self._swap(name, cell.cell_contents, partial(setattr, cell, "cell_contents"))
        if defaults := function.__defaults__:
            names = code.co_varnames[: code.co_argcount][-len(defaults) :]
            self._undo.callback(setattr, function, "__defaults__", defaults)
            function.__defaults__ = tuple(map(self._swapped, names, defaults))
        self.visit(function.__kwdefaults__)
        if function.__globals__.get("__name__") == "__main__":
            self._swap_items(function.__globals__, _global_names(code))

    def _swap_items(self, items: dict[Any, Any], names: Iterable[Any]) -> None:
        for name in items.keys() & names:
            self._swap(str(name), items[name], partial(items.__setitem__, name))

    def _swap(self, name: str, value: Any, store: Callable[[Any], None]) -> None:
        if (swapped := self._swapped(name, value)) is not value:
            with suppress(AttributeError):  # A frozen dataclass keeps its values.
                store(swapped)
                self._undo.callback(store, value)

    def _swapped(self, name: str, value: Any) -> Any:
        self.visit(value)
        return self._stand_ins.get(id(value)) or _without_gpu(name, value)
