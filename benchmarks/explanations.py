"""How many wrong answers does a failed check explain, and how quickly?

    python -m benchmarks.explanations BANK.py [--dump FILE] [--tries N]

The bank defines `ANSWERS`, a list of (assignment, question, "right" or "wrong", description,
source). An answer counts under the first explanation that its failing checks give. Whether that
explanation is correct is for a reader to judge, from the dump.
"""

import argparse
import json
import linecache
import runpy
from collections import Counter
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from fwdcourse.checks.judge import THOROUGHLY, judge
from fwdcourse.checks.verdict import Verdict
from fwdcourse.probing.probe import Probe
from fwdcourse.questions.catalogue import find

SOLUTIONS = Path(__file__).parents[1] / "solutions"


@cache
def supplied_code(assignment: str) -> str:
    """The cells that a student runs but does not write, without checks and drawings."""
    notebook = json.loads((SOLUTIONS / assignment / f"{assignment}.ipynb").read_bytes())
    return "\n".join(
        "".join(cell["source"])
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
        and not any(cell["metadata"]["nbgrader"][role] for role in ("solution", "grade"))
        and not cell["metadata"].get("tags")
    )


def define(assignment: str, name: str, source: str) -> Any:
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for cell in supplied_code(assignment), source:
        file = f"<cell {hash(cell)}>"
        linecache.cache[file] = len(cell), None, cell.splitlines(keepends=True), file
        with redirect_stdout(StringIO()):
            exec(compile(cell, file, "exec"), namespace)
    return namespace.get(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bank")
    parser.add_argument("--dump", type=Path, help="write every failed verdict to this file")
    parser.add_argument("--tries", type=int, default=THOROUGHLY, help="the search's budget")
    options = parser.parse_args()

    kinds: Counter[str] = Counter()
    times: list[tuple[float, float]] = []
    dump, disputed = [], []
    for assignment, name, label, description, source in runpy.run_path(options.bank)["ANSWERS"]:
        question, answer = find(name), define(assignment, name, source.strip())
        failures: list[tuple[Verdict, float]] = []
        for part in question.parts:
            ask = Probe(question.instructions, answer).ask
            wall, cpu = perf_counter(), process_time()
            verdict = judge(question, part, 0, ask, options.tries)
            if not verdict.passed:
                times.append((perf_counter() - wall, process_time() - cpu))
                failures.append((verdict, times[-1][1]))
        if bool(failures) != (label == "wrong"):
            disputed.append(f"{name}, {description}: labelled {label}, but the checks disagree")
        elif failures:
            kinds[next((v.kind for v, _ in failures if v.kind), "unexplained")] += 1
        if failures:
            dump.append(f"=== {name}: {description}\n{source.strip()}")
            dump += [f"--- {v.kind}: {v.summary} ({s:.2f} s)\n{v.text()}" for v, s in failures]

    for kind in "mistake", "error", "place", "unexplained":
        print(f"{kind:12} {kinds[kind]:4} {kinds[kind] / max(kinds.total(), 1):7.1%}")
    for clock, seconds in zip(("elapsed", "CPU"), zip(*times, strict=True), strict=False):
        print(
            f"A failed check, {clock}: median {median(seconds):.3f} s, worst {max(seconds):.3f} s"
        )
    print(*disputed, sep="\n")
    if options.dump:
        options.dump.write_text("\n".join(dump) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
