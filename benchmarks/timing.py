"""How the library's benchmarks time a call."""

from collections.abc import Callable
from timeit import repeat, timeit


def seconds(call: Callable[[], object], budget: float = 0.1) -> float:
    """The least time for one call, after a warm-up, over about `budget` seconds of repeats."""
    call()
    once = timeit(call, number=1)
    if once > budget:
        return once
    number = max(1, int(budget / 10 / once))
    return min(repeat(call, number=number, repeat=max(2, int(budget / number / once)))) / number


def written(time: float) -> str:
    scale, unit = (1e6, "µs") if time < 1e-3 else (1e3, "ms") if time < 1 else (1, "s")
    return f"{float(f'{time * scale:.3g}'):g}\N{NO-BREAK SPACE}{unit}"
