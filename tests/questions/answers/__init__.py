"""Generated answers that test the checks: for each assignment, `ANSWERS[question name]`."""

from importlib import import_module
from textwrap import dedent
from typing import NamedTuple


class Answer(NamedTuple):
    label: str
    source: str
    is_right: bool
    mistake: str | None
    keeps: tuple[str, ...]


def right(label, source, advice=None):
    """An unusual answer that keeps every point. `advice` is the key of the remark it gets."""
    return Answer(label, dedent(source).strip(), True, advice, ())


def wrong(label, source, mistake=None, keeps=()):
    """An answer that passes the parts in `keeps` and fails all others.

    `mistake` is the key of the only diagnosis that it may get, and must get; None for no diagnosis.
    """
    return Answer(label, dedent(source).strip(), False, mistake, tuple(keeps))


def function(signature):
    """Builds the source of a function from its lines, of which the last is what it returns."""

    def source(*lines):
        return "\n    ".join([f"def {signature}:", *lines[:-1], f"return {lines[-1]}"])

    return source


def answers_to(assignment):
    return import_module(f"{__name__}.a{assignment.replace('-', '_')}").ANSWERS
