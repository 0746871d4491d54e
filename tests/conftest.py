"""`pytest -m gpu` must work on a machine that has only NumPy, PyTorch, Matplotlib and pytest."""

import pytest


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
