"""What runs beside the answers of assignment 7. The last two run on a simulated machine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.modules.module import register_module_forward_hook
from torch.overrides import TorchFunctionMode

from fwdcourse.probing import Opaque, ProbeFault, Watched, identical, plain
from fwdlib.arrays import Array

from .machine import Machine
from .patches import running_on
from .surroundings import CPU, usual_defaults
from .tensors import DeviceError, device_of, place, tensors_in

# The first pass costs so much that no allowed number of repeats can hide it in an average.
FIRST_PASS_FACTOR = 2000
MOST_PASSES = 10_000
CPU_SLOWDOWN = 7
UNLOADED = -0.25


def on_tensors(answer: Watched, *case: Any) -> Any:
    """Call the answer with a tensor in place of each array."""
    arguments = [torch.from_numpy(x) if isinstance(x, np.ndarray) else x for x in case]
    with usual_defaults(answer.function):
        result = answer(*arguments)
    answer.run(_require_cpu, [result])
    return result


def built_module(answer: Watched, widths: list[int], X: Array, numbers: Array) -> Any:
    """Build the module, fill the parameters that it uses from `numbers`, and run it on X."""
    with usual_defaults(answer.function):
        model = answer(widths)
        if not isinstance(model, nn.Module):
            return _instead(model)
        registered = answer.run(lambda: list(model.parameters()))
        answer.run(_require_cpu, registered)
        if others := {parameter.dtype for parameter in registered} - {torch.float32}:
            return {"dtype": Opaque(str(others.pop()))}
        lazy = any(map(nn.parameter.is_lazy, registered))
        with torch.no_grad(), _Uses() as first:
            single = answer.run(model, torch.from_numpy(X[:1].copy()))
        # TorchScript runs outside Python, where its uses cannot be seen.
        values = _fill(
            registered if isinstance(model, torch.jit.ScriptModule) else first.uses, numbers
        )
        batch = torch.from_numpy(X.copy())
        with torch.no_grad(), _Uses() as second:
            output = answer.run(model, batch)
    if not identical(plain(batch), plain(torch.from_numpy(X))):
        answer.changed = "the batch that the module was given"
    return {
        "registered": sum(p.numel() for p in registered if not nn.parameter.is_lazy(p)),
        "lazy": lazy,
        "unregistered": bool(first.uses.keys() - set(registered)),
        "rebuilt": bool(second.uses.keys() - first.uses.keys()),
        "reused": any(count > 1 for count in second.uses.values()),
        "values": values,
        "output": output,
        "single": single,
    }


def loaded_model(answer: Watched, _: Opaque, arrays: list[Array]) -> dict[str, Any]:
    """Hand the answer a model full of one number, and report what the model holds afterwards."""
    model = _mlp(
        [
            (0 * K.T + UNLOADED, 0 * b + UNLOADED)
            for K, b in zip(arrays[::2], arrays[1::2], strict=True)
        ]
    )
    with usual_defaults(answer.function):
        answer(model, arrays)
    answer.run(_require_cpu, model.parameters())
    return {
        "parameters": [p for p in model.parameters() if not nn.parameter.is_lazy(p)],
        "float32": all(parameter.dtype == torch.float32 for parameter in model.parameters()),
    }


def new_head(answer: Watched, given: dict[str, Array], threshold: float) -> Any:
    """The new layer's logits at the origin and then at each unit vector."""
    layer, d = _linear(given["weight"], given["bias"]), given["weight"].shape[1]
    before = plain(list(layer.parameters()))
    with usual_defaults(answer.function):
        head = answer(layer, threshold)
        if not isinstance(head, nn.Linear):
            return _instead(head)
        answer.run(_require_cpu, head.parameters())
        logits = answer.run(head, torch.eye(d + 1)[:, 1:])
    if not identical(before, plain(list(layer.parameters()))):
        answer.changed = "layer"
    return {"logits": logits}


def batched_and_single(answer: Watched, _: Opaque, X: Array, W: Array, errors: Array) -> Any:
    """Hand the answer a model whose outputs for the whole batch are off by `errors`."""
    model = _linear(W, np.zeros(len(W)))
    offsets = torch.from_numpy(errors)

    def forward(batch: torch.Tensor) -> torch.Tensor:
        output = nn.functional.linear(batch, model.weight)
        return output + offsets.view_as(output) if batch.numel() == X.size else output

    model.forward = forward  # type: ignore[assignment]
    with usual_defaults(answer.function):
        return answer(model, torch.from_numpy(X))


def model_on_device(answer: Watched, _: Opaque, X: Array, setup: dict[str, Any]) -> Any:
    """Hand the answer a model with the dtype and the device that `setup` gives."""
    device, dtype = torch.device(setup["device"]), getattr(torch, setup["dtype"])
    model = _mlp(setup["pairs"], dtype)
    for parameter in model.parameters():
        place(parameter, device)
    ran_on: set[torch.device] = set()
    before = plain(list(model.parameters()))
    gpu, function = setup["gpu"], answer.function
    with (
        running_on(Machine(gpu), function) if gpu else usual_defaults(function),
        # A hook on the model itself would keep an answer from scripting it.
        register_module_forward_hook(
            lambda _, __, z: ran_on.update(map(device_of, tensors_in([z])))
        ),
    ):
        result = answer(model, X)
    if result is None:
        return None
    return {
        "result": result,
        "kept": all((device_of(p), p.dtype) == (device, dtype) for p in model.parameters()),
        "unchanged": identical(before, plain(list(model.parameters()))),
        "trainable": all(p.requires_grad for p in model.parameters()),
        "ran_there": ran_on == {device},
    }


def timed_model(answer: Watched, setup: dict[str, Any]) -> Any:
    """Hand the answer a model that spends virtual time, and note how it read the clocks."""
    seen = _time(answer, setup)
    unexplained = seen and seen["passes"] and not (seen["read_clock"] or seen["read_cpu_time"])
    if unexplained and not identical(plain(seen), plain(_time(answer, setup))):
        raise ProbeFault("The answer may be right, but it reads a clock that is not simulated.")
    return seen


def _time(answer: Watched, setup: dict[str, Any]) -> Any:
    machine, device = Machine(setup["gpu"]), torch.device(setup["device"])
    model = _linear(np.ones((2, 3)), np.ones(2))
    X, output = torch.from_numpy(np.ones((8, 3), "f")), torch.from_numpy(np.full((8, 2), 4, "f"))
    for tensor in (X, output, *model.parameters()):
        place(tensor, device)
    real_forward = model.forward

    def forward(batch: torch.Tensor) -> torch.Tensor:
        if machine.passes == MOST_PASSES:
            raise RuntimeError(f"Your function runs more than {MOST_PASSES:,} passes.")
        seconds, where = setup["seconds"], device_of(model.weight)
        # The usual call computes nothing, so that thousands of repeats stay quick to check.
        usual = batch is X and where == device
        result = output if usual else real_forward(batch)
        if not usual:
            seconds *= batch.numel() / X.numel()
            seconds *= CPU_SLOWDOWN ** ((where == CPU) - (device == CPU))
        machine.run(seconds * (1 if machine.passes else FIRST_PASS_FACTOR), where)
        return result

    model.forward = forward  # type: ignore[assignment]
    with running_on(machine, answer.function, clocks=True):
        result = answer(model, X)
    if result is None:
        return None
    readings = machine.readings
    return {
        "result": result,
        "passes": machine.passes,
        "read_clock": bool(readings),
        "read_cpu_time": machine.read_cpu_time,
        "timed_passes": readings[-1][0] - readings[0][0] if readings else 0,
        "started_cold": bool(readings) and readings[0][0] == 0,
        "started_busy": bool(readings) and readings[0][1],
        "stopped_busy": bool(readings) and readings[-1][1],
    }


def _fill(parameters: Iterable[torch.Tensor], numbers: Array) -> list[Array]:
    """Initial values can hide a mistake, as biases of 0 and dead units do, so replace them."""
    values, used = [], 0
    for parameter in parameters:
        places = np.arange(used, used := used + parameter.numel())
        values.append(numbers.take(places, mode="wrap").reshape(parameter.shape))
        with torch.inference_mode(parameter.is_inference()):
            parameter.data = torch.from_numpy(values[-1].copy())
    return values


def _instead(value: Any) -> Any:
    """What to report for a result that is not the module that was due."""
    if value is None:
        return None
    return {"instead": Opaque("a class") if isinstance(value, type) else value}


def _require_cpu(values: Iterable[Any]) -> None:
    """Fail as the answer would have on a computer without this one's GPU."""
    for tensor in tensors_in(values):
        if not tensor.is_cpu:
            raise DeviceError(f"The computer in this test has no {tensor.device.type} device.")


class _Uses(TorchFunctionMode):
    """Counts the computations that each parameter enters, in order of first use.

    That tells which parameter is which layer's, however the module names and stores them.
    """

    def __init__(self) -> None:
        self.uses: Counter[torch.Tensor] = Counter()

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            inputs = tensors_in([*args, *(kwargs or {}).values()])
            self.uses.update(x for x in inputs if isinstance(x, nn.Parameter) and x is not result)
        return result


class _Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Draw nothing from the student's random generator."""


def _linear(W: Array, b: Array, dtype: torch.dtype = torch.float32) -> nn.Linear:
    layer = _Linear(W.shape[1], len(W), device=CPU, dtype=dtype)
    layer.__class__ = nn.Linear  # type: ignore[assignment]
    layer.weight.detach().numpy()[:] = W
    layer.bias.detach().numpy()[:] = b
    return layer


def _mlp(pairs: Sequence[Any], dtype: torch.dtype = torch.float32) -> nn.Sequential:
    steps = [step for W, b in pairs for step in (nn.ReLU(), _linear(W, b, dtype))]
    return nn.Sequential(*steps[1:])
