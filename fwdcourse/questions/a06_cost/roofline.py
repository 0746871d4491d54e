"""The roofline: predicting a time, finding the ridge, and working back to the machine."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from math import floor, inf, isclose
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Trial,
    Wrong,
    as_array,
    as_integer,
    as_items,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a06_cost import counts
from fwdcourse.questions.a06_cost.budgets import whole_number
from fwdcourse.questions.rounding import TOLERANCE
from fwdcourse.questions.widths import batch_size, draw_widths

ONE_ROOF_FOR_ALL = Mistake(
    "one-roof-for-all-layers",
    "Compares the totals, not each layer's two times",
    "You decide once, for the whole network, whether arithmetic or memory is the limit. "
    "One layer can be memory-bound while the next is compute-bound.",
    "roofline",
)
EARLIER_LAYERS_AGAIN = Mistake(
    "earlier-layers-charged-again",
    "Charges each layer for the earlier ones too",
    "Your time is what you get if each layer is also charged for the FLOPs or the bytes of the "
    "layers before it. A layer's time depends on its own counts alone, so which of your variables "
    "should be running totals?",
    "roofline",
)
STILL_MEMORY_BOUND = Mistake(
    "rounds-below-the-ridge",
    "Stops one batch short of the ridge",
    "Your result is one too small: it is the last batch below the ridge. Check how you round, or "
    "which number your search returns.",
    "roofline",
)
NEVER_NOT_NOTICED = Mistake(
    "intensity-has-a-ceiling",
    "Assumes that a large enough batch is always compute-bound",
    "A larger batch spreads the cost of reading the parameters, but each example also moves bytes "
    "of its own. What does the intensity approach as m grows?",
    "roofline",
)
RATES_AVERAGED = Mistake(
    "rates-averaged",
    "Averages the runs' speeds",
    "Your result is an average over all the runs, but a memory-bound run stays below the peak, "
    "and a compute-bound run stays below the bandwidth. Only some of the runs reach each limit.",
    "roofline",
)
TIMES_ADDED = Mistake(
    "times-fitted-as-a-sum",
    "Fits each run's time as a sum of two times",
    "Your result is what you get by solving for a time that is the arithmetic's plus the memory's, "
    "as a linear fit does. The two overlap, so a run takes only the longer of them, and tells you "
    "about just one limit.",
    "roofline",
)
RUN_NOT_AT_LIMIT = Mistake(
    "run-not-at-limit",
    "Reads a limit from a run that did not reach it",
    "That is the speed of a run that was held back by the other limit. "
    "How can you tell from the speeds which runs were not?",
    "roofline",
)
LIMITS_SWAPPED = Mistake(
    "limits-swapped",
    "Returns bandwidth and peak in the other order",
    "That is the machine's other limit. Check the order of a run's numbers, and of your result.",
    "roofline",
)
GIVES_UP = Mistake(
    "gives-up-too-soon",
    "Gives up before a late crossing",
    "You return None only where it takes a large batch to reach the ridge. If you search, does "
    "the search go as far as the task says that the answer can be?",
    "roofline",
)
DOUBLES = Mistake(
    "tries-powers-of-two",
    "Tries only powers of 2",
    "Every batch that you return is a power of 2, but the first one to reach the ridge can lie "
    "between two of those.",
    "roofline",
)

_BUGS = (
    EARLIER_LAYERS_AGAIN,
    common.FLOPS_CONFUSED,
    counts.PARAMETERS_EACH,
    common.BIASES_NOT_COUNTED,
    ONE_ROOF_FOR_ALL,
)


def _seconds(bugs: list[Mistake], layers: list[fw.Cost], m: int, *machine: float) -> float:
    """The time that these layers take, according to a program with these bugs."""
    peak, bandwidth = machine
    times = []
    for cost in layers:
        weight_bytes = cost.parameter_bytes * cost.multiply_adds / (m * cost.parameters)
        stored = weight_bytes if common.BIASES_NOT_COUNTED in bugs else cost.parameter_bytes
        moved = cost.training_bytes + stored * (m if counts.PARAMETERS_EACH in bugs else 1)
        work = cost.multiply_adds if common.FLOPS_CONFUSED in bugs else cost.flops
        times.append((work / peak, moved / bandwidth))
    table = np.cumsum(times, axis=0) if EARLIER_LAYERS_AGAIN in bugs else np.array(times)
    return float(table.sum(0).max() if ONE_ROOF_FOR_ALL in bugs else table.max(1).sum())


def _predicts(value: Any, widths: list[int], m: int, size: int, *machine: float) -> None:
    got = float(as_array(value, ()))
    layers = [fw.cost(pair, m, size) for pair in pairwise(widths)]
    due = _seconds([], layers, m, *machine)
    if isclose(got, due, rel_tol=TOLERANCE):
        return
    programs = [
        [bug for bug, present in zip(_BUGS, choice, strict=True) if present]
        for choice in product([False, True], repeat=len(_BUGS))
    ]
    alike = [bugs for bugs in programs if isclose(got, _seconds(bugs, layers, m, *machine))]
    certain = [bug for bug in _BUGS if alike and all(bug in bugs for bugs in alike)]
    text = f"The time should be {due:.7g} seconds, but is {got:.7g}."
    raise Wrong(text, certain[0] if certain else None, "roofline")


def _one_limit(draw: Draw, depth: int, limit: str, m: int = 0) -> Case:
    """The other limit is so far away that no miscount brings it into play."""
    slow, fast = (10.0, 1e4) if draw.simple else draw.rng.uniform(1, 9, 2) * [1e9, 1e12]
    machine = (slow, fast) if limit == "compute" else (fast, slow)
    return (
        draw_widths(draw, depth),
        m or batch_size(draw),
        counts.number_size(draw),
        *machine,
    )


def _both_limits(draw: Draw, depth: int) -> Case:
    """A wide layer that waits for arithmetic, and narrow ones that wait for memory."""
    wide = [draw.size(8, 40), draw.size(10, 40)]
    widths = draw.choice([wide + [1] * (depth - 1), [1] * (depth - 1) + wide])
    size, bandwidth = counts.number_size(draw), 10.0 * draw.size(1, 10**6)
    return widths, draw.size(20, 300), size, 2 * bandwidth / size, bandwidth


def _limited_by(limit: str) -> list[Kind]:
    return [Kind(f"depth {L}", partial(_one_limit, depth=L, limit=limit), 1) for L in (1, 2, 3, 6)]


PASS_SECONDS = Question(
    "pass_seconds",
    "repair",
    ["widths", "m", "size", "peak", "bandwidth"],
    {
        "compute": Part(
            [
                *_limited_by("compute"),
                Kind("one example", partial(_one_limit, depth=2, limit="compute", m=1), 1),
            ]
        ),
        "memory": Part(_limited_by("memory")),
        "mixed": Part([Kind(f"depth {L}", partial(_both_limits, depth=L), 2) for L in (2, 3, 5)]),
    },
    rule=_predicts,
    tolerance=TOLERANCE,
)

_ENDLESS = 10**12
_LATEST = 1900


def _reaches(m: int, widths: list[int], size: int, peak: float, bandwidth: float) -> bool:
    return fw.cost(widths, m, size).intensity >= peak / bandwidth


def _is_first(m: int, *case: Any) -> bool:
    return _reaches(m, *case) and not _reaches(m - 1, *case)


def _breaks_even(value: Any, widths: list[int], size: int, peak: float, bandwidth: float) -> None:
    case = widths, size, peak, bandwidth
    ridge = f"The ridge is at {peak / bandwidth:.6g}"
    if not _reaches(_ENDLESS, *case):
        if value is not None:
            # A plausible batch points to a miscount, and -1, 0 or inf may be meant to say "never".
            runs_away = type(value) in (int, float) and (value < -1 or _LATEST < value < inf)
            text = f"{ridge}, and no batch reaches it, so the result should be None."
            raise Wrong(text, NEVER_NOT_NOTICED if runs_away else None, "roofline")
    elif value is None:
        raise Wrong(f"{ridge}, and some batch does reach it.", symptom="roofline")
    elif isinstance(value, int | float) and value <= 0:
        raise Wrong("A batch has at least one example.", symptom="roofline")
    elif not _is_first(m := whole_number(value), *case):
        shown = m - 1 if _reaches(m, *case) else m
        cost = fw.cost(widths, shown, size)
        raise Wrong(
            f"{ridge}. At m = {shown} the intensity is {'already' if shown < m else 'only'} "
            f"{cost.intensity:.6g}, from {cost.flops:,} FLOPs and {cost.bytes_moved:,} bytes "
            "moved. Does your code get the same two counts?",
            symptom="roofline",
        )


def _with_ridge(draw: Draw, depth: int, ridge: Callable[[Callable[[int], float]], float]) -> Case:
    """A network and a machine, whose ridge is chosen from the network's intensity at each m."""
    widths = [width * (25 if depth > 1 else 1) for width in draw_widths(draw, depth)]
    size = counts.number_size(draw)
    place = ridge(lambda m: fw.cost(widths, m, size).intensity)
    bandwidth = 10_000.0 if draw.simple else draw.rng.uniform(1e10, 3e12)
    return widths, size, float(floor(place * bandwidth)), bandwidth


def _crossing(draw: Draw, depth: int, low: int = 2, high: int = 60) -> Case:
    """A ridge well clear of both neighbouring batches. Late ones lie nearer to the lower."""
    m, share = draw.size(low, high), 0.25 if high == _LATEST else draw.choice([0.25, 0.75])
    return _with_ridge(draw, depth, lambda at: share * at(m) + (1 - share) * at(m - 1))


def _beyond(draw: Draw, depth: int, factor: float) -> Case:
    return _with_ridge(draw, depth, lambda at: factor * at(_ENDLESS))


def _one_short(trial: Trial) -> bool:
    return _is_first(as_integer(trial.seen.value) + 1, *trial.case)


def _gives_up(trial: Trial) -> bool:
    return trial.seen.value is None and not trial.seen.error and not _reaches(99, *trial.case)


def _doubles(trial: Trial) -> bool:
    m = trial.seen.value
    if m is None:
        return not trial.seen.error and not _reaches(1024, *trial.case)
    m = as_integer(m)
    return m.bit_count() == 1 and _reaches(m, *trial.case) > _reaches(m // 2, *trial.case)


_LATE = Kind("a late crossing", partial(_crossing, depth=2, low=1100, high=_LATEST), 1)

BREAK_EVEN_BATCH = Question(
    "break_even_batch",
    "backwards",
    ["widths", "size", "peak", "bandwidth"],
    {
        "reached": Part(
            [
                *(Kind(f"depth {L}", partial(_crossing, depth=L), 2) for L in (1, 2, 3, 6)),
                Kind("one example is enough", partial(_crossing, depth=2, low=1, high=1), 1),
                Kind("two are enough", partial(_crossing, depth=2, low=2, high=2), 1),
                _LATE,
                Kind("a small network", partial(_crossing, depth=1, low=300, high=400), 1),
            ]
        ),
        "never": Part(
            [
                Kind("a ridge far too high", partial(_beyond, depth=3, factor=20), 1),
                Kind("a ridge just too high", partial(_beyond, depth=1, factor=1.002), 1),
                Kind("an early crossing", partial(_crossing, depth=2, high=3), 1),
                _LATE,
            ]
        ),
    },
    rule=_breaks_even,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[STILL_MEMORY_BOUND.when(_one_short), GIVES_UP.when(_gives_up), DOUBLES.always(_doubles)],
)


def _measures(index: int, value: Any, runs: list[tuple[float, ...]], machine: Case) -> None:
    name = ["peak", "bandwidth"][index]
    got = float(as_array(as_items(value, 2)[index], (), name))
    if isclose(got, machine[index], rel_tol=TOLERANCE):
        return
    amounts, times = [run[index] for run in runs], [run[2] for run in runs]
    speeds = [amount / seconds for amount, seconds in zip(amounts, times, strict=True)]
    slips = dict.fromkeys([sum(speeds) / len(runs), sum(amounts) / sum(times)], RATES_AVERAGED)
    if fitted := np.linalg.lstsq(np.array(runs)[:, :2], times)[0][index]:
        slips[1 / fitted] = TIMES_ADDED
    slips |= dict.fromkeys(speeds, RUN_NOT_AT_LIMIT) | {machine[1 - index]: LIMITS_SWAPPED}
    slip = next((mistake for gives, mistake in slips.items() if isclose(got, gives)), None)
    raise Wrong(f"{name} should be {machine[index]:.7g}, but is {got:.7g}.", slip, "roofline")


def _timed(draw: Draw, limits: str, speed: float = 1e10) -> Case:
    """Runs that wait for arithmetic (c) or memory (m). A capital letter is by far the longest."""
    machine = (
        (1000.0, 80.0) if draw.simple else tuple(draw.rng.uniform(1, 9, 2) * [100 * speed, speed])
    )
    runs = []
    for limit in limits:
        seconds = draw.size(1, 3) if draw.simple else draw.rng.uniform(0.1, 0.5)
        seconds *= 100 if limit.isupper() else 1
        idle = 0.5 if draw.simple else draw.rng.uniform(0.1, 0.9)
        used = (1, idle) if limit in "cC" else (idle, 1)
        runs.append((*(seconds * u * top for u, top in zip(used, machine, strict=True)), seconds))
    return runs, machine


_RUNS = [
    Kind("two runs", lambda draw: _timed(draw, "cm"), 1),
    Kind("two runs, the other way round", lambda draw: _timed(draw, "mc", speed=1), 1),
    Kind("the longest run is memory-bound", lambda draw: _timed(draw, "mmmmMmmmmmcm"), 1),
    Kind("the longest run is compute-bound", lambda draw: _timed(draw, "cCcmcccccc"), 1),
]

MACHINE_FROM_RUNS = Question(
    "machine_from_runs",
    "backwards",
    ["runs"],
    {
        "peak": Part(_RUNS, rule=partial(_measures, 0)),
        "bandwidth": Part(_RUNS, rule=partial(_measures, 1)),
    },
    tolerance=TOLERANCE,
    probe="runs_only",
)
