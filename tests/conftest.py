"""`pytest -m gpu` must work on a machine that has only NumPy, PyTorch, Matplotlib and pytest."""

import gc
import os
import sys
from pathlib import Path

import pytest

LEFT_OUT = str(Path(__file__).with_name("left_out"))


def pytest_configure():
    """Spare the tests, and the many Pythons that they start, some work that shows nothing."""
    sys.path.insert(0, LEFT_OUT)
    paths = os.environ.get("PYTHONPATH"), LEFT_OUT
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    # Idle threads sleep at once, instead of spinning on a core that another test needs.
    os.environ.update(OPENBLAS_THREAD_TIMEOUT="4", OMP_WAIT_POLICY="PASSIVE")


def pytest_collection_modifyitems(items):
    """Short tests that share nothing come last, so that the workers finish together."""
    items.sort(key=lambda item: item.path.parent.name in ("fwdlib", "practice", "questions"))


def pytest_collection_finish():
    gc.freeze()  # Or each full collection goes through all that has been imported.


def pytest_ignore_collect(collection_path, config):
    """Collecting a file imports it, so leave out those that have no GPU test to offer."""
    if config.getoption("markexpr").strip() != "gpu":
        return None
    files = collection_path.rglob("test_*.py") if collection_path.is_dir() else [collection_path]
    wanted = any(file.suffix == ".py" and b"mark.gpu" in file.read_bytes() for file in files)
    return None if wanted else True


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        torch = pytest.importorskip("torch")
        if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
            pytest.skip("needs a CUDA or MPS device")
