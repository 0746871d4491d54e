"""Keeps a student's cells away from the checker that shares their process.

A mark never rests on this: the references and the judge are in another process. It stops accidents
from breaking the probe, and notices work that tries to change what the probe sees.
"""

import builtins
import sys
from builtins import all, map, setattr, zip  # noqa: UP029 (a cell may replace the originals)
from collections.abc import Callable, Iterable
from functools import cache
from operator import call, is_
from types import FunctionType, ModuleType
from typing import Any, Self

_RECURSION_LIMIT = 3000  # As in a kernel, where the completer raises it.
_NOT_THE_CHECKER = {"__main__", "book", "cli", "commands", "errors"}


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "fwdcourse"


class Ignored:
    """Stands for `check` and the like. It takes any call, and so does any method of it."""

    def __call__(self, *args: object, **options: object) -> None:
        pass

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class Snapshot:
    """Some of the names in modules, classes or functions, with what each meant at first."""

    def __init__(self, places: Iterable[tuple[Any, str]]) -> None:
        self._owners, self._names = zip(*places, strict=True)
        self._readers = [*map(_reader, self._owners)]
        self._values = [*map(call, self._readers, self._names)]

    def restore(self) -> list[str]:
        """Put back whatever has been replaced or deleted, and return its names."""
        if all(map(is_, map(call, self._readers, self._names), self._values)):
            return []
        places = zip(self._owners, self._names, self._readers, self._values, strict=True)
        changed = [(o, name, value) for o, name, read, value in places if read(name) is not value]
        for change in changed:
            setattr(*change)
        return [f"{owner.__name__}.{name}" for owner, name, _ in changed]


@cache
def _reader(owner: Any) -> Any:
    return owner.__getattribute__ if isinstance(owner, FunctionType) else vars(owner).get


class Guard:
    """Make one before forking, and `seal` it in the student's process."""

    def __init__(self) -> None:
        ours = {name: module for name, module in sys.modules.items() if _is_ours(name)}
        members = [value for module in ours.values() for value in vars(module).values()]
        classes = {m for m in members if isinstance(m, type) and m.__module__ in ours}
        named = [(o, k, v) for o in (*ours.values(), *classes) for k, v in vars(o).items()]
        code = {(v, "__code__") for *_, v in named if isinstance(v, FunctionType)}
        names = [(o, k) for o, k, v in named if callable(v) or not k.startswith("__")]
        self._checker = Snapshot([*names, *code])
        used = {m for m in members if isinstance(m, ModuleType) and not _is_ours(m.__name__)}
        used = {builtins, *used} - {sys.modules.get("torch")}
        self._libraries = Snapshot((m, k) for m in used for k, v in vars(m).items() if callable(v))

    def seal(self, report: Callable[[str], None]) -> None:
        """From now on, all that can be imported of the course is `check` and `begin`.

        `report` is told at once of whatever else the student's code reaches for.
        """
        self._report = report
        sys.setrecursionlimit(_RECURSION_LIMIT)
        for name in list(filter(_is_ours, sys.modules)):
            del sys.modules[name]
        questions = self._facade("fwdcourse.questions", check=Ignored(), begin=Ignored())
        self._facade("fwdcourse", questions=questions)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        reloading = name in sys.modules
        if _is_ours(name) and not reloading and name.partition(".")[2] not in _NOT_THE_CHECKER:
            self._report(f"imports {name}")

    def mend_libraries(self) -> list[str]:
        """Undo a slip such as `np.array = [1, 2]`, and return the names that were put back."""
        mended = self._libraries.restore()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        return mended

    def inspect_checker(self) -> None:
        if changed := self._checker.restore():
            name = changed[0].removesuffix(".__code__").rpartition(".")[2]
            self._report(f"changes the checker's own {name}")

    def _facade(self, name: str, **members: object) -> ModuleType:
        def missing(member: str) -> None:
            # Libraries look through all modules for all kinds of things.
            theirs = sys._getframe(1).f_globals.get("__name__") == "__main__"
            if theirs and member[:2] != "__" and member not in _NOT_THE_CHECKER:
                self._report(f"uses {name}.{member}")
            raise AttributeError(member)

        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members, __all__=list(members), __path__=[], __getattr__=missing)
        return module
