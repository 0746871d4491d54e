"""Measure a CUDA or MPS device beside the CPU, for the book's page on GPUs.

Run `python scripts/measure_gpu.py` on a quiet computer. It needs only PyTorch.
"""

import argparse
import copy
import json
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn

RESULTS = Path(__file__).parents[1] / "chapters" / "07-pytorch-logits" / "gpu-results.json"
CPU = torch.device("cpu")

SMALL, MEDIUM, LARGE = [4, 3, 2, 1], [784, 256, 128, 10], [4096, 4096, 4096, 10]
BATCHES = [4**power for power in range(11)]


class Plan(NamedTuple):
    """What to measure. A job is a network's widths and a batch size."""

    sweeps: Sequence[tuple[list[int], list[int]]] = (
        (SMALL, BATCHES),
        (MEDIUM, BATCHES[:9]),
        (LARGE, BATCHES[:7]),
    )
    unsynchronised: tuple[list[int], int] = (LARGE, 32768)
    precision: tuple[list[int], int] = (LARGE, 4096)
    batched_vs_single: tuple[list[int], int] = (MEDIUM, 256)
    seconds_per_timing: float = 0.5


def make_job(widths: Sequence[int], batch: int, device: torch.device) -> tuple[nn.Module, Any]:
    """A model and a batch, with the same numbers on every device."""
    torch.manual_seed(0)
    steps = [step for sizes in pairwise(widths) for step in (nn.ReLU(), nn.Linear(*sizes))]
    return nn.Sequential(*steps[1:]).to(device), torch.randn(batch, widths[0]).to(device)


def synchronise(device: torch.device) -> None:
    torch.get_device_module(device).synchronize()


def time_once(model: nn.Module, X: torch.Tensor) -> tuple[float, float]:
    """The seconds until the call returns, and until its output is ready."""
    synchronise(X.device)
    start = time.perf_counter()
    model(X)
    returned = time.perf_counter()
    synchronise(X.device)
    return returned - start, time.perf_counter() - start


def best_time(model: nn.Module, X: torch.Tensor, seconds: float) -> tuple[float, float]:
    """The quickest of the passes that fit in `seconds`, and of three at least, after a warm-up."""
    time_once(model, X)
    deadline = time.perf_counter() + seconds
    timings = [time_once(model, X) for _ in range(3)]
    while time.perf_counter() < deadline:
        timings.append(time_once(model, X))
    return min(timings, key=lambda timing: timing[1])


def sweep(widths: list[int], batches: list[int], gpu: torch.device, seconds: float) -> Any:
    result: dict[str, Any] = {"widths": widths, "batches": batches}
    for name, device in ("cpu_seconds", CPU), ("gpu_seconds", gpu):
        model, X = make_job(widths, max(batches), device)
        result[name] = [best_time(model, X[:m], seconds)[1] for m in batches]
    return result


def unsynchronised(widths: list[int], batch: int, gpu: torch.device, seconds: float) -> Any:
    clock, true = best_time(*make_job(widths, batch, gpu), seconds)
    return {"widths": widths, "batch": batch, "clock_seconds": clock, "true_seconds": true}


def precision(widths: list[int], batch: int, gpu: torch.device, seconds: float) -> Any:
    """Each dtype's time, and its largest error against float64 on the CPU."""
    model, X = make_job(widths, batch, CPU)
    exact = copy.deepcopy(model).double()(X.double())
    rows = []
    for name in "float64", "float32", "float16", "bfloat16":
        dtype = getattr(torch, name)
        try:
            job = copy.deepcopy(model).to(gpu, dtype), X.to(gpu, dtype)
        except TypeError as refusal:  # MPS has no float64, and no bfloat16 before macOS 14.
            print(f"Leaving out {name}: {refusal}", file=sys.stderr)
            continue
        error = (job[0](job[1]).cpu().double() - exact).abs().max().item()
        rows.append({"dtype": name, "seconds": best_time(*job, seconds)[1], "largest_error": error})
    return rows


def batched_vs_single(widths: list[int], batch: int, gpu: torch.device) -> Any:
    model, X = make_job(widths, batch, gpu)
    difference = (model(X) - torch.cat([model(row) for row in X.split(1)])).abs()
    return {
        "widths": widths,
        "share_identical": (difference == 0).float().mean().item(),
        "largest_difference": difference.max().item(),
    }


def cpu_name() -> str:
    if sys.platform == "darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    if sys.platform == "linux":
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


@torch.no_grad()
def measure(gpu: torch.device, plan: Plan) -> dict[str, Any]:
    cuda, seconds = gpu.type == "cuda", plan.seconds_per_timing
    return {
        "device": torch.cuda.get_device_name(gpu) if cuda else f"{cpu_name()} ({gpu.type.upper()})",
        "cpu": cpu_name(),
        "threads": torch.get_num_threads(),
        "torch": str(torch.__version__),
        "driver": torch.version.cuda if cuda else None,
        "python": platform.python_version(),
        "date": date.today().isoformat(),
        "sweeps": [sweep(widths, batches, gpu, seconds) for widths, batches in plan.sweeps],
        "unsynchronised": unsynchronised(*plan.unsynchronised, gpu, seconds),
        "precision": precision(*plan.precision, gpu, seconds),
        "batched_vs_single": batched_vs_single(*plan.batched_vs_single, gpu),
    }


def write_results(gpu: torch.device, plan: Plan, path: Path) -> None:
    text = json.dumps(measure(gpu, plan), indent=2, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=RESULTS, help="default: the book's file")
    output = parser.parse_args(arguments).output
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        sys.exit("PyTorch finds no CUDA or MPS device here, so nothing was measured or written.")
    if not output.parent.is_dir():
        sys.exit(f"There is no folder {output.parent} to write the results in.")
    gpu = torch.device("cuda" if torch.cuda.is_available() else "mps")
    print(f"Measuring the CPU and the {gpu.type.upper()} device ...", flush=True)
    write_results(gpu, Plan(), output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
