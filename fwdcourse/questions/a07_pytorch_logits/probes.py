"""Reaches the probes that need PyTorch without importing it until one runs."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

# What every parameter holds before an answer loads a model.
UNLOADED = -0.25


def load() -> ModuleType:
    return import_module(f"{__package__}.probe_answers")


def probe(name: str) -> Callable[..., Any]:
    """The function of `probe_answers` with this name."""
    return lambda answer, *case: getattr(load(), name)(answer, *case)
