"""A student's answers as the instructor's tests see them: from outside, as plain data."""

import builtins
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from fwdcourse.running import wire
from fwdcourse.running.printing import cut
from fwdcourse.running.session import NONSENSE, Session, Stopped

# Whether an expression such as `Dense().forward` may give an object. If any could, an answer could
# return one whose methods agree with whatever a test asks them.
ObjectRule = Callable[[str], bool]


class Fault(BaseException):
    """The test or the grader is at fault, not the student."""


class Namespace(dict[str, Any]):
    """The tests' globals. Only the names of answers are looked up in the student's notebook."""

    def __init__(self, session: Session, objects: ObjectRule) -> None:
        super().__init__(__name__="__main__")
        self._session, self._objects = session, objects
        self._answers: dict[str, bool] = {}

    def answer(self, names: Mapping[str, bool]) -> None:
        """From here on these names are the student's. True marks a function or a class."""
        self._answers |= names
        for name in names:
            self.pop(name, None)

    def __missing__(self, name: str) -> Any:
        if name not in self._answers:
            raise KeyError(name)
        return self._result(name, self._session.ask("fetch", name, self._answers[name]))[0]

    def apply(self, label: str, operation: str, /, *args: Any, **options: Any) -> Any:
        """Do something with an object of the student's, which is the first of `args`."""
        try:
            sent = wire.map_leaves((args, options), _handle_of)
            reply = self._session.ask("apply", operation, *sent)
        except wire.NotPlain as error:
            name = label.removesuffix("()")
            raise Fault(f"it passes {error} to {name}, which is not plain data") from None
        value, after = self._result(label, reply)
        _copy_changes((*args[1:], *options.values()), tuple(after))
        return value

    def _result(self, label: str, reply: object) -> tuple[Any, list[Any]]:
        def revive(leaf: Any) -> Any:
            if not isinstance(leaf, wire.Handle):
                return leaf
            if self._objects(label):
                return StudentObject(self, leaf, label)
            if leaf.kind == "iterator":
                return iter(StudentObject(self, leaf, label))
            raise _failure(label, ("not plain", f"an object of type {leaf.kind}"))

        match reply:
            case ("returned", (value, list(after))):
                return wire.map_leaves(value, revive), after
        raise _failure(label, reply)


class StudentObject:
    """A function, a class or an instance, which stays in the student's process."""

    def __init__(self, namespace: Namespace, handle: wire.Handle, label: str) -> None:
        vars(self).update(_namespace=namespace, _handle=handle, __name__=label)

    def _apply(self, ending: str, operation: str, /, *args: Any, **options: Any) -> Any:
        return self._namespace.apply(self.__name__ + ending, operation, self, *args, **options)

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        return self._apply("()", "call", *args, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # NumPy and others look for hooks, which must not be theirs.
            raise AttributeError(name)
        return self._apply(f".{name}", "getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._apply("", "setattr", name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._apply("[]", "getitem", key)

    def __iter__(self) -> Iterator[Any]:
        yield from self._apply("[]", "list")

    def __len__(self) -> int:
        return int(self._apply("", "len"))

    def __bool__(self) -> bool:
        return bool(self._apply("", "bool"))

    def __repr__(self) -> str:
        return str(self._apply("", "repr"))

    def __str__(self) -> str:
        return str(self._apply("", "str"))

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, StudentObject) and value._apply("", "isinstance", self) is True


def _handle_of(leaf: Any) -> Any:
    return leaf._handle if isinstance(leaf, StudentObject) else leaf


class StudentError:
    """Marks an exception that came from the student's code, so that its text may be shown."""


def _failure(name: str, reply: object) -> BaseException:
    match reply:
        case ("raised", (str(kind), str(text))):
            base = getattr(builtins, kind, None)
            # Some cannot be made from a text, and StopIteration would quietly end a test's loop.
            odd = (StopIteration, UnicodeError, ExceptionGroup, SyntaxError)
            if not (isinstance(base, type) and issubclass(base, Exception)) or issubclass(
                base, odd
            ):
                base = ValueError if kind.startswith("Unicode") else RuntimeError
            error: Exception = type(base.__name__, (base, StudentError), {})(cut(text))
            return error
        case ("not plain", str(what)):
            return Stopped(f"gave, as {name}, {cut(what)}, which is not plain data")
    return Stopped(NONSENSE)


def _differ(ours: Any, theirs: Any) -> bool:
    return wire.pack(wire.map_leaves(ours, _handle_of)) != wire.pack(theirs)


def _copy_changes(ours: Any, theirs: Any) -> None:
    """Do to a test's arguments what the function did to its copies, so that the test can tell."""
    torch = sys.modules.get("torch")
    if torch and isinstance(ours, torch.Tensor) and isinstance(theirs, torch.Tensor):
        if ours.shape != theirs.shape:
            ours.data = theirs.data
        else:
            _copy_changes(ours.numpy(force=True), theirs.numpy(force=True))
    elif isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
        if ours.shape != theirs.shape:
            ours.resize(theirs.shape, refcheck=False)
        if ours.tobytes() != theirs.tobytes():
            ours[...] = theirs
    elif isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        for old, new in zip(ours, theirs, strict=False):
            _copy_changes(old, new)
        if isinstance(ours, list) and _differ(ours, theirs):
            ours[:] = theirs
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        _copy_changes(tuple(ours.values()), tuple(theirs.values()))
        if _differ(ours, theirs):
            ours.clear()
            ours.update(theirs)
    elif isinstance(ours, set) and isinstance(theirs, set):
        ours.clear()
        ours.update(theirs)
