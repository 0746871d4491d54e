"""Tensors on simulated devices.

Every tensor really lives on the CPU. A note on its storage says where it is supposed to be, and
operations obey that note as they would a real device. (The meta device holds no values, and its
first use takes over a second.)
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .surroundings import CPU

_NOTE = "simulated_device"
_MOVES = {"to", "cpu", "cuda", "type", "type_as"}
_MAY_MIX = {"copy_", "__getitem__", "__setitem__", "__set__", "_has_compatible_shallow_copy_type"}
_TO_NUMPY = {"numpy", "__array__"}
_READS = _TO_NUMPY | {
    *("item", "tolist", "equal", "allclose", "nonzero", "is_nonzero"),
    *("__bool__", "__int__", "__float__", "__repr__", "__format__"),
}
_PROPERTIES: dict[str, Callable[[torch.device], Any]] = {
    "device": lambda device: device,
    "get_device": lambda device: device.index,
    "is_cpu": lambda device: False,
    "is_cuda": lambda device: device.type == "cuda",
    "is_mps": lambda device: device.type == "mps",
}


class DeviceError(RuntimeError, AssertionError):
    """PyTorch raises one or the other for a missing device, and an answer may catch either."""


def device_of(tensor: torch.Tensor) -> torch.device:
    return getattr(tensor.untyped_storage(), _NOTE, CPU)


def place(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Note that `tensor`, with every view of it, is on `device`."""
    if device.type == "mps" and tensor.dtype == torch.float64:
        raise TypeError("An MPS device cannot hold float64.")
    setattr(tensor.untyped_storage(), _NOTE, device)
    return tensor


def tensors_in(values: Iterable[Any]) -> list[torch.Tensor]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (list, tuple)):
            found += tensors_in(value)
    return found


class Devices(TorchFunctionMode):
    """While this mode is on, the CPU and `gpus` are the only devices, whatever is installed.

    Args:
        wait: Called when Python needs a value from a GPU, and so has to wait for it.
    """

    def __init__(self, gpus: Sequence[torch.device], wait: Callable[[], None]) -> None:
        self._gpus, self._wait = gpus, wait

    def find(self, wanted: Any) -> torch.device:
        """The device that a name, a number or a `torch.device` means here."""
        if isinstance(wanted, int):
            wanted = f"{self._gpus[0].type if self._gpus else 'cuda'}:{wanted}"
        device = torch.device(wanted)
        if device.type in ("cpu", "meta"):
            return torch.device(device.type)
        device = torch.device(device.type, device.index or 0)
        if device not in self._gpus:
            raise DeviceError(f"The computer in this test has no {device} device.")
        return device

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name == "untyped_storage":
            return func(*args)
        if name == "pin_memory":  # The real one would start CUDA.
            self.find(0)
            return args[0].clone()
        if kwargs.get("pin_memory"):
            self.find(0)
            kwargs = kwargs | {"pin_memory": False}
        if name in _MOVES or (kwargs.get("device") is not None and name != "_parse_to"):
            return self._move(func, name, args, kwargs)
        if not self._gpus:
            return func(*args, **kwargs)

        device = self._common_device(name, tensors_in([*args, *kwargs.values()]))
        if device == CPU:
            return func(*args, **kwargs)
        if (asked := func.__self__.__name__ if name == "__get__" else name) in _PROPERTIES:
            return _PROPERTIES[asked](device)
        if name in _TO_NUMPY and not kwargs.get("force"):
            raise TypeError(f"NumPy cannot read a tensor that is on {device}.")
        if name in _READS:
            self._wait()
        result = func(*args, **kwargs)
        for tensor in tensors_in([result]):
            place(tensor, device)
        return result

    def _common_device(self, name: str, tensors: Sequence[torch.Tensor]) -> torch.device:
        places = [(device_of(tensor), tensor) for tensor in tensors]
        # A single number on the CPU may meet a tensor anywhere.
        devices = [device for device, tensor in places if device != CPU or tensor.ndim]
        if len(set(devices)) > 1 and name not in _MAY_MIX:
            names = " and ".join(sorted(map(str, set(devices))))
            raise DeviceError(f"{name} needs its tensors on one device, but they are on {names}.")
        return devices[0] if devices else CPU

    def _move(self, func: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        """Carry out on the CPU an operation that may name a device."""
        first, *rest = args or [None]
        source = device_of(first) if isinstance(first, torch.Tensor) else CPU
        wanted = kwargs.get("device")
        if name in ("cpu", "cuda"):
            number = rest[0] if rest else wanted
            func, args, kwargs = (lambda: first), (), {}
            wanted = name if number is None else number
        elif wanted is not None:
            kwargs = kwargs | {"device": CPU}
        elif name in _MOVES and rest and isinstance(rest[0], torch.Tensor):
            wanted = device_of(rest[0])
        elif name == "to" and rest and isinstance(rest[0], str | int | torch.device):
            wanted, args = rest[0], (first, CPU, *rest[1:])
        elif name == "type" and rest and not isinstance(rest[0], torch.dtype):
            wanted = CPU
        target = source if wanted is None else self.find(wanted)
        result = func(*args, **kwargs)
        if not isinstance(result, torch.Tensor):
            return result
        if target != source:
            result = result.clone()
            if target == CPU and not kwargs.get("non_blocking"):
                self._wait()
        return place(result, target) if target in self._gpus else result
