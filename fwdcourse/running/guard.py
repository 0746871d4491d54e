"""Keeps a student's cells away from the checker that shares their process.

A mark never rests on this: the references and the judge are in another process. It stops accidents
from breaking the probe, and notices work that tries to change what the probe sees.
"""

import builtins
import re
import sys
from builtins import all, len, map, setattr  # noqa: UP029 (a cell may replace those in builtins)
from collections.abc import Callable, Iterable
from itertools import chain
from operator import is_
from types import FunctionType, ModuleType
from typing import Any, Self

_RECURSION_LIMIT = 3000  # As in a kernel, where the completer raises it.
_NOT_THE_CHECKER = {"__main__", "book", "cli", "commands", "errors"}
# Changing these could not hide what an answer does.
_SEES_NOTHING = ("fwdcourse.grading", "fwdcourse.notebooks", "fwdcourse.probing.edits")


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
    """Some of the names in modules or classes, with what each meant at first."""

    def __init__(self, owners: Iterable[Any], wanted: Callable[[str, Any], bool]) -> None:
        self.meanings: dict[str, list[tuple[Any, Any]]] = {}
        for owner in owners:
            for name, value in vars(owner).items():
                if wanted(name, value):
                    self.meanings.setdefault(name, []).append((owner, value))

    def restore(self, names: Iterable[str]) -> list[str]:
        """Put back those that have been replaced or deleted, and return their full names."""
        changed = []
        for name in names:
            for owner, value in self.meanings[name]:
                if owner.__dict__.get(name) is not value:
                    setattr(owner, name, value)
                    changed.append(f"{owner.__name__}.{name}")
        return changed


class Guard:
    """Make one before forking, and `seal` it in the student's process."""

    def __init__(self) -> None:
        self._modules = list(filter(_is_ours, sys.modules))
        members = [value for name in self._modules for value in vars(sys.modules[name]).values()]
        watched = [name for name in self._modules if not name.startswith(_SEES_NOTHING)]
        classes = {m for m in members if isinstance(m, type) and m.__module__ in watched}
        owners = [*map(sys.modules.__getitem__, watched), *classes]
        self._checker = Snapshot(owners, lambda name, _: name != "__warningregistry__")
        used = {m for m in members if isinstance(m, ModuleType) and not _is_ours(m.__name__)}
        self._libraries = Snapshot(
            [builtins, *used - {sys.modules.get("torch")}], lambda _, value: callable(value)
        )
        self._views = [vars(owner).values() for owner in owners]
        self._values = [*chain(*self._views)]
        self._code = [(f, f.__code__) for f in {f for f in self._values if type(f) is FunctionType}]

    def seal(self, report: Callable[[str], None]) -> None:
        """From now on, all that can be imported of the course is `check` and `begin`.

        `report` is told at once of whatever else the student's code reaches for.
        """
        self._report = report
        sys.setrecursionlimit(_RECURSION_LIMIT)
        for name in self._modules:
            del sys.modules[name]
        questions = self._facade("fwdcourse.questions", check=Ignored(), begin=Ignored())
        self._facade("fwdcourse", questions=questions)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        reloading = name in sys.modules
        if _is_ours(name) and not reloading and name.partition(".")[2] not in _NOT_THE_CHECKER:
            self._report(f"imports {name}")

    def expect(self, code: str) -> None:
        """A slip can only replace what the code names, so the rest need no watching."""
        self._named = sorted({*filter(self._libraries.meanings.get, re.findall(r"\w+", code))})

    def mend_libraries(self) -> list[str]:
        """Undo a slip such as `np.array = [1, 2]`, and return the names that were put back."""
        mended = self._libraries.restore(self._named)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        return mended

    def inspect_checker(self) -> None:
        changed = [f.__qualname__ for f, code in self._code if f.__code__ is not code]
        # This runs after every request, and a look along the values is quicker than one by name.
        now = [*chain(*self._views)]
        if len(now) != len(self._values) or not all(map(is_, now, self._values)):
            changed += self._checker.restore(self._checker.meanings)
            self._values = [*chain(*self._views)]
        if changed:
            self._report(f"changes the checker's own {changed[0].rpartition('.')[2]}")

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
