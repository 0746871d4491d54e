"""Timing a pass honestly, on simulated devices with a virtual clock."""

from dataclasses import replace
from functools import partial
from math import isclose
from typing import Any

from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Wrong,
    as_array,
    as_integer,
)
from fwdcourse.questions.a07_pytorch_logits.hardware import (
    HARD_WIRED,
    HARD_WIRED_DEVICE,
    TOLERANCE,
    as_report,
    whereabouts,
)

ALLOWED_ERROR = 0.02

UNSYNCHRONISED = Mistake(
    "unsynchronised-timing",
    "Stops the clock before the GPU has finished",
    "You timed how long it takes to ask for the work. A call to a GPU only joins a queue and "
    "returns, and this device was still busy when you read the clock. If you have a line that "
    "waits, check that it runs: a device is never equal to a string, although its .type can be.",
    "gpu",
)
STARTS_BUSY = Mistake(
    "clock-started-while-busy",
    "Starts the clock while the GPU is still busy",
    "The warm-up was still in the GPU's queue when you started the clock, so its time counts too. "
    "Wait for the GPU before you start the clock, as well as before you stop it.",
    "gpu",
)
FIRST_CALL_TIMED = Mistake(
    "first-call-timed",
    "Includes the first call in the timing",
    "Your clock was running during the model's first call, which also pays for setting things up "
    "and is far slower than all later ones.",
    "gpu",
)
MILLISECONDS = Mistake(
    "milliseconds",
    "Reports milliseconds as seconds",
    "Your result is 1,000 times too large. The task asks for seconds, so check the unit of your "
    "clock and any conversion.",
    "gpu",
)
TOTAL_TIME = Mistake(
    "total-for-one-pass",
    "Reports the time of all the repeats",
    "Your result is the time of all your timed passes together. Divide it by their number.",
    "speed",
)
PROCESSOR_TIME = Mistake(
    "processor-time",
    "Measures processor time",
    "Your clock counts the CPU's work, added up over its threads, and not the time that passes. "
    "It need not move at all while a GPU works.",
    "gpu",
)
GPU_ASSUMED = replace(
    HARD_WIRED_DEVICE,
    explanation="Your code uses a GPU that this computer lacks, or that the model is not on. A "
    "line that waits for a GPU, or asks anything else of one, can run only where there is such a "
    "GPU, and X.device.type tells you which kind is in use. The model and X are already where they "
    "should be.",
)

_FACTS = ("read_clock", "read_cpu_time", "started_cold", "started_busy", "stopped_busy")


def _job(draw: Draw, device: str, gpu: str, low: int, high: int) -> Case:
    setup = {"device": device, "gpu": gpu, "seconds": draw.integer(low, high) / 1000}
    return (setup,)


def _is_honest(value: Any, setup: dict[str, Any]) -> None:
    seen = as_report(value, "passes", "timed_passes", *_FACTS)
    seconds, true = float(as_array(seen["result"], ())), setup["seconds"]
    facts = {fact for fact in _FACTS if seen[fact] is True}
    if not as_integer(seen["passes"]):
        raise Wrong("Your function never runs the model.", symptom="gpu")
    if not facts & {"read_clock", "read_cpu_time"}:
        text = "Your function reads none of the clocks that the task lists."
        raise Wrong(text, symptom="gpu")
    if abs(seconds - true) > ALLOWED_ERROR * true:
        mistake = _cause(seconds / true, as_integer(seen["timed_passes"]), facts)
        text = f"A pass {whereabouts(setup)} takes {true:g} s, but you report {seconds:.4g} s."
        raise Wrong(text, mistake, "gpu")


def _cause(ratio: float, timed_passes: int, facts: set[str]) -> Mistake | None:
    if "read_clock" not in facts:
        return PROCESSOR_TIME
    if "stopped_busy" in facts:
        return UNSYNCHRONISED
    if ratio < 1:
        return None
    if "started_cold" in facts:
        return FIRST_CALL_TIMED
    if "started_busy" in facts:
        return STARTS_BUSY
    total, thousandfold = (isclose(ratio, n, rel_tol=ALLOWED_ERROR) for n in (timed_passes, 1000))
    if total == thousandfold:
        return None
    return TOTAL_TIME if total else MILLISECONDS


def _on(gpu: str) -> Part:
    job = partial(_job, device=f"{gpu}:0", gpu=gpu)
    return Part(
        [
            Kind("a quick model", partial(job, low=20, high=90), 1),
            Kind("a slow model", partial(job, low=2000, high=4000), 1),
        ]
    )


SECONDS_PER_PASS = Question(
    "seconds_per_pass",
    "write",
    [],
    {
        "cpu": Part(
            [
                Kind("no GPU", partial(_job, device="cpu", gpu="", low=20, high=90), 1),
                Kind(
                    "an unused GPU", partial(_job, device="cpu", gpu="cuda", low=200, high=900), 1
                ),
            ]
        ),
        "cuda": _on("cuda"),
        "mps": _on("mps"),
    },
    rule=_is_honest,
    tolerance=TOLERANCE,
    probe="timed_model",
    clues=[replace(HARD_WIRED, mistake=GPU_ASSUMED)],
)
