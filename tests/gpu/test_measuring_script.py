"""The script behind the book's GPU figures, at tiny sizes."""

import json
import runpy
from datetime import date

import pytest

from tests.questions.course import ROOT

torch = pytest.importorskip("torch")
on_both = pytest.mark.parametrize("kind", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])

script = runpy.run_path(str(ROOT / "scripts" / "measure_gpu.py"))


@on_both
def test_results_have_the_form_that_the_book_reads(device, tmp_path):
    job = [32, 16, 4], 8
    plan = script["Plan"]([([4, 3, 1], [1, 4, 16])], job, job, job, seconds_per_timing=0.002)
    with torch.random.fork_rng(devices=[]):
        script["write_results"](device, plan, tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())

    assert all(results[name] for name in ("device", "cpu", "threads", "torch", "python"))
    assert results["driver"] == (torch.version.cuda if device.type == "cuda" else None)
    assert date.fromisoformat(results["date"]) <= date.today()
    (sweep,) = results["sweeps"]
    assert (sweep["widths"], sweep["batches"]) == ([4, 3, 1], [1, 4, 16])
    for name in "cpu_seconds", "gpu_seconds":
        assert [seconds > 0 for seconds in sweep[name]] == [True] * 3
    timing = results["unsynchronised"]
    assert (timing["widths"], timing["batch"]) == job
    assert 0 < timing["clock_seconds"] <= timing["true_seconds"]
    assert all(row["seconds"] > 0 for row in results["precision"])
    errors = {row["dtype"]: row["largest_error"] for row in results["precision"]}
    assert errors.get("float64", 0) < errors["float32"] < errors["float16"] < 0.1
    assert 0 <= results["batched_vs_single"]["share_identical"] <= 1
    assert results["batched_vs_single"]["largest_difference"] < 1e-4


def test_it_refuses_without_a_gpu(tmp_path, monkeypatch):
    for module in torch.cuda, torch.backends.mps:
        monkeypatch.setattr(module, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="no CUDA or MPS device"):
        script["main"](["--output", str(tmp_path / "results.json")])
    assert not any(tmp_path.iterdir())
