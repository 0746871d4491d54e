"""What runs beside the answers of assignment 4."""

import sys
from types import FrameType
from typing import Any

from fwdcourse.checks.probe import Watched

# In a smaller layer, a loop over the rows alone could take as many steps as there are weights.
COUNTED_FROM = 100
_LIBRARIES = ("fwdcourse", "numpy", "scipy", "torch")


def by_loops(answer: Watched, W: list[list[float]], a: list[float], b: list[float]) -> Any:
    """The answer's result or, if Python did not visit every weight, a dict that says so.

    Either of two counts will do: lines of the answer, or Python's own products with a weight.
    The second accepts `sum(map(mul, row, a))`, which runs no line for each weight.
    """
    weights = len(W) * len(a)
    if weights < COUNTED_FROM:
        return answer(W, a, b)
    lines = products = 0

    class Weight(float):
        def __mul__(self, other: float) -> float:
            nonlocal products
            products += 1
            return float(self) * other

        __rmul__ = __mul__

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and not frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
            frame.f_trace = on_line

    # The watch has the trace function, so the profile function attaches the line counter.
    previous = sys.getprofile()
    sys.setprofile(on_call)
    try:
        result = answer([[Weight(w) for w in row] for row in W], a, b)
    finally:
        sys.setprofile(previous)
    steps = max(lines, products)
    return result if steps >= weights or result is None else {"steps": steps}
