"""Reaches the probes that need PyTorch without importing it until one runs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# What every parameter holds before an answer loads a model.
UNLOADED = -0.25


def probe(name: str) -> Callable[..., Any]:
    """The function of `probe_answers` with this name."""
    module = f"{__package__}.probe_answers"
    return lambda answer, *case: getattr(import_module(module), name)(answer, *case)
