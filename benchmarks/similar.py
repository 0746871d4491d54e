"""How many disguised copies the list of similar work finds in generated classes, and how fast.

python -m benchmarks.similar --students 300 --seeds 101 102 103
"""

import argparse
import time
from itertools import product
from pathlib import Path

from traitlets.config import Config

from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.similar import find_similar
from sample_class.copying import KINDS, class_with_copies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "names", nargs="*", default=sorted(p.name for p in Path("solutions").iterdir())
    )
    parser.add_argument("--students", type=int, default=300, help="how many work alone")
    parser.add_argument("--copies", type=int, default=20, help="how many more copy one of them")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101], help="one for each class")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="of class")
    parser.add_argument("--redone", type=int, default=3, help="answers that a copier may redo")
    options = parser.parse_args()
    for name in options.names:
        assignment = Assignment.read(Path("solutions", name, f"{name}.ipynb"), Config())
        for kind, seed in product(options.kinds, options.seeds):
            students, planted = class_with_copies(
                assignment,
                options.students,
                options.copies,
                f"{name} {kind} {seed}",
                KINDS[kind],
                options.redone,
            )
            start = time.process_time()
            similar = find_similar(assignment, students, {})
            seconds = time.process_time() - start
            listed = {frozenset(row[:2]) for row in list(similar.rows())[1:]}
            print(
                f"{name}, {kind}, seed {seed}: found {len(listed & planted)} of {len(planted)}, "
                f"{len(listed - planted)} false, {len(similar.models)} like the model, "
                f"{seconds:.2f} s of CPU",
                flush=True,
            )


if __name__ == "__main__":
    main()
