"""Networks to and from PyTorch. Both directions copy the parameters."""

from operator import attrgetter
from typing import Any

try:
    import torch
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        'fwdlib.pytorch needs PyTorch. In the course\'s folder, run: pip install ".[torch]"',
        name="torch",
    ) from missing
import numpy as np
from torch import fx, nn
from torch.nn import functional

from fwdlib.arrays import Array
from fwdlib.layer import Dense
from fwdlib.network import Network

_MODULES = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "softmax": nn.Softmax, "tanh": nn.Tanh}

# Each way to spell an activation in a forward method: module, function or tensor method.
_SPELLINGS: dict[object, str] = {
    spelling: name
    for name, module in _MODULES.items()
    for spelling in (module, getattr(torch, name), getattr(functional, name), name, f"{name}_")
}


def to_torch(net: Network) -> nn.Sequential:
    """An `nn.Sequential` that computes the same function, in the weights' precision."""
    modules: list[nn.Module] = []
    dtype = net.layers[0].W.dtype
    for layer in net.layers:
        # The meta device skips the random initialisation, and leaves torch's seed alone.
        linear = nn.Linear(layer.W.shape[1], layer.W.shape[0], device="meta")
        linear.weight = nn.Parameter(torch.from_numpy(layer.W.astype(dtype)))
        linear.bias = nn.Parameter(torch.from_numpy(layer.b.astype(dtype)))
        modules.append(linear)
        if layer.activation == "softmax":
            modules.append(nn.Softmax(dim=-1))
        elif layer.activation != "identity":
            modules.append(_MODULES[layer.activation]())
    return nn.Sequential(*modules)


def from_torch(module: nn.Module) -> Network:
    """The network that a module computes, read from what its `forward` does.

    The module must be one chain of linear layers, each followed by at most one of ReLU,
    sigmoid, tanh and softmax. `nn.Identity`, and `nn.Dropout` in eval mode, are passed over.

    Raises:
        ValueError: If the module does anything else. The message names the step.
    """
    if not isinstance(module, nn.Module):
        raise TypeError(f"from_torch takes an nn.Module, not a {type(module).__name__}.")
    if any(part._forward_hooks or part._forward_pre_hooks for part in module.modules()):
        raise _refusal("it has forward hooks, which may change what it computes; remove them")
    root = nn.Sequential(module)
    try:
        graph = fx.Tracer().trace(root)
    except Exception as error:
        raise _refusal(f"its forward method cannot be followed step by step ({error})") from error

    layers: list[Dense] = []
    previous, *steps = (node for node in graph.nodes if node.op != "get_attr")
    for node in steps:
        if not node.args or node.args[0] is not previous:
            raise _refusal(f"its step '{node.name}' does not just take the step before it")
        if node.op != "output":
            _add_step(layers, root, node)
        previous = node
    if not layers:
        raise _refusal("it has no linear layer")
    return Network(layers)


def _add_step(layers: list[Dense], root: nn.Module, node: fx.Node) -> None:
    def argument(position: int, name: str) -> Any:
        value = node.args[position] if position < len(node.args) else node.kwargs.get(name)
        if not isinstance(value, fx.Node):
            return value
        if value.op != "get_attr":
            raise _refusal(f"the {name} of its step '{node.name}' depends on the input")
        return attrgetter(str(value.target))(root)

    part: Any = root.get_submodule(str(node.target)) if node.op == "call_module" else None
    kind = node.target if part is None else type(part)
    name = getattr(kind, "__name__", kind)
    if kind is nn.Linear:
        layers.append(_dense(part.weight, part.bias))
    elif kind is functional.linear:
        layers.append(_dense(argument(1, "weight"), argument(2, "bias")))
    elif kind is nn.Dropout and part.training:
        raise _refusal("its Dropout is in training mode; call module.eval() first")
    elif kind in _SPELLINGS:
        if not layers or layers[-1].activation != "identity":
            raise _refusal(f"its {name} does not come straight after a linear layer")
        if _SPELLINGS[kind] == "softmax":
            dim = argument(1, "dim") if part is None else part.dim
            if dim not in (-1, 1):
                raise _refusal(f"its softmax has dim={dim}; use dim=-1, over the classes")
        layers[-1].activation = _SPELLINGS[kind]
    elif kind not in (nn.Identity, nn.Dropout):
        raise _refusal(f"fwdlib has nothing like its step {name}; remove or replace it")


def _dense(weight: torch.Tensor, bias: torch.Tensor | None) -> Dense:
    W = _array(weight)
    return Dense(W, np.zeros(len(W), W.dtype) if bias is None else _array(bias))


def _array(tensor: torch.Tensor) -> Array:
    precise = tensor if tensor.dtype == torch.float64 else tensor.float()
    return precise.numpy(force=True)


def _refusal(reason: str) -> ValueError:
    return ValueError(
        f"This module cannot be converted: {reason}. fwdlib takes one chain of nn.Linear layers, "
        "each followed by at most one of ReLU, Sigmoid, Tanh and Softmax."
    )
