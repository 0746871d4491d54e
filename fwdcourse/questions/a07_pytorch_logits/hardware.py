"""What the questions share about devices and their precision."""

from typing import Any

from fwdcourse.checks import Mistake, Wrong, as_record

# Looser than in the other assignments, since PyTorch works in float32.
TOLERANCE = 1e-4

HARD_WIRED_DEVICE = Mistake(
    "hard-wired-device",
    "Hard-wires a device",
    "Your code asks for a device that this computer lacks, or mixes tensors from two devices. That "
    "can happen when you name a device, use a `device` variable from the notebook, make a tensor "
    "without saying where, or drop the result of to(). Every tensor and parameter has a .device, "
    "and you need all of it: its .type leaves out the card's number.",
    "gpu",
)
# The simulation's error, and those of a real PyTorch with or without a GPU.
_NO_DEVICE = ["DeviceError", "with CUDA", "NVIDIA", "No CUDA GPUs", "for mps", "the same device"]
HARD_WIRED = HARD_WIRED_DEVICE.when(lambda trial: any(map(trial.raised, _NO_DEVICE)))


def as_report(value: Any, *keys: str) -> dict[str, Any]:
    """A probe's record of an answer's result. It is None if the result was."""
    if value is None:
        raise Wrong("The result is None.", symptom="wrong-shape")
    return as_record(value, "result", *keys)


def whereabouts(setup: dict[str, Any]) -> str:
    """Where a case's model is, in words."""
    if setup["device"] != "cpu":
        return f"on {setup['device']}"
    gpu = f"a {setup['gpu'].upper()} GPU" if setup["gpu"] else "no GPU"
    return f"on the CPU of a computer with {gpu}"
