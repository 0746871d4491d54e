"""Timing on a real device. The assertions rest on the order of events, not on any speed."""

import time

import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.parametrize("kind", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])


class Mark:
    """A point in the device's work. The CPU has no queue, so it reaches one at once."""

    def __init__(self, device):
        self.made = time.perf_counter()
        self.event = None
        if device.type != "cpu":
            self.event = torch.get_device_module(device).Event(enable_timing=True)
            self.event.record()

    def reached(self):
        return self.event is None or self.event.query()

    def seconds_until(self, later):
        if self.event is None:
            return later.made - self.made
        later.event.synchronize()
        return self.event.elapsed_time(later.event) / 1000


class MarkedModel(torch.nn.Module):
    """One wide layer applied `depth` times, with a mark before and after each pass."""

    def __init__(self, device, depth):
        super().__init__()
        width = 64 if device.type == "cpu" else 4096
        self.X = torch.ones(width, width, device=device)
        self.W = torch.nn.Parameter(self.X / width, requires_grad=False)
        self.depth, self.marks = depth, []

    def forward(self, X):
        self.marks.append(Mark(X.device))
        for _ in range(self.depth):
            X = X @ self.W
        self.marks.append(Mark(X.device))
        return X


def test_the_honest_time_covers_the_device_s_own(model_answer, device):
    model = MarkedModel(device, depth=8)
    seconds = model_answer("seconds_per_pass")(model, model.X)
    assert model.marks[-1].reached()
    timed = model.marks[2:]
    on_the_device = timed[0].seconds_until(timed[-1]) / (len(timed) // 2)
    # The margin is for two clocks that tick apart; a busy computer only makes `seconds` larger.
    assert seconds >= 0.9 * on_the_device > 0


def test_only_a_gpu_lets_the_clock_stop_before_the_work(device):
    def stops_early(depth):
        model = MarkedModel(device, depth)
        model(model.X)
        model.marks[0].seconds_until(model.marks[1])  # This waits for the warm-up.
        start = time.perf_counter()
        model(model.X)
        unsynchronised = time.perf_counter() - start
        unfinished = not model.marks[3].reached()
        return model.marks[2].seconds_until(model.marks[3]) > unsynchronised and unfinished

    # A stall in Python can hide the queue once, so there are several tries, with ever more work.
    assert any(map(stops_early, [4, 8, 16, 32, 64, 128])) == (device.type != "cpu")
