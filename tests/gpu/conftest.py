"""Each test runs on the real GPU under `pytest -m gpu`, and on the CPU everywhere."""

import pytest

from tests.questions.course import exercises_of


@pytest.fixture
def device(kind):
    torch = pytest.importorskip("torch")
    if kind == "cpu":
        return torch.device("cpu")
    return torch.device("cuda" if torch.cuda.is_available() else "mps", 0)


@pytest.fixture
def exercises():
    return exercises_of("07-pytorch-logits")


@pytest.fixture
def model_answer(exercises):
    return lambda name: exercises[name].define(exercises[name].model_answer)
