"""The library's networks through ctypes, and their twins in PyTorch with the same weights."""

import ctypes
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

Floats = NDArray[np.float32]
DENSE, CONVOLUTION, TRANSPOSED, DEPTHWISE, MAX_POOL = range(1, 6)
RELU, SWISH = 1, 2


class Layer(ctypes.Structure):
    """itl_layer of lib/runtime/nn/network.h."""

    _fields_ = [
        (name, ctypes.c_float if name == "amount" else ctypes.c_int32)
        for name in (
            *("kind", "activation", "input", "addend", "kernel", "stride", "padding", "amount"),
            *("height", "width", "channels", "weights", "weight_count", "bias"),
        )
    ]


class Network(ctypes.Structure):
    """itl_network of lib/runtime/nn/network.h."""

    _fields_ = [
        *[
            (name, ctypes.c_int32)
            for name in ("height", "width", "channels", "layer_count", "weight_count", "broken")
        ],
        ("layers", Layer * 40),
    ]


def pointer(array: NDArray[np.generic]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def aligned_zeros(count: int) -> Floats:
    """On a cache line, as weights are in a model."""
    memory = np.zeros(count + 16, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][:count]


def open_bridge(build: Path) -> ctypes.CDLL:
    bridge = ctypes.CDLL(str(build / "bench" / "libbridge.so"))
    for name in ("forward", "steps", "predict", "query"):
        getattr(bridge, f"bench_{name}").restype = ctypes.c_double
    return bridge


def to_torch(layer: Layer, flat: Floats) -> torch.Tensor:
    """One layer's weights, from the library's layout to PyTorch's."""
    own = torch.from_numpy(flat[layer.weights :][: layer.weight_count].copy())
    kernel = (layer.kernel, layer.kernel)
    if layer.kind == DENSE:
        return own.reshape(-1, layer.height * layer.width * layer.channels).T.contiguous()
    if layer.kind == TRANSPOSED:
        return own.reshape(-1, *kernel, layer.channels).permute(0, 3, 1, 2).contiguous()
    return own.reshape(*kernel, -1, layer.channels).permute(3, 2, 0, 1).contiguous()


def parameters_of(network: Network, flat: Floats) -> dict[str, torch.Tensor]:
    tensors = {}
    for index, layer in enumerate(network.layers[: network.layer_count]):
        if layer.weight_count:
            tensors[f"w{index}"] = to_torch(layer, flat)
        if layer.bias >= 0:
            count = layer.channels * (layer.height * layer.width if layer.kind == DENSE else 1)
            tensors[f"b{index}"] = torch.from_numpy(flat[layer.bias :][:count].copy())
    return tensors


class Twin(torch.nn.Module):
    """Takes and gives [batch][channel][y][x], or [batch][inputs] for a dense first layer."""

    def __init__(self, network: Network, flat: Floats) -> None:
        super().__init__()
        self.layers = [
            {name: getattr(layer, name) for name, *_ in Layer._fields_}
            for layer in network.layers[: network.layer_count]
        ]
        tensors = parameters_of(network, flat)
        # A dense layer takes an image as PyTorch flattens it, which spares the peers a transpose.
        for index, layer in enumerate(self.layers):
            source = self.layers[layer["input"] - 1]
            if layer["kind"] == DENSE and layer["input"] and source["height"] > 1:
                by_pixel = tensors[f"w{index}"].unflatten(1, (-1, source["channels"]))
                tensors[f"w{index}"] = by_pixel.transpose(1, 2).flatten(1)
        self.weights = torch.nn.ParameterDict(tensors)

    def operate(self, index: int, x: torch.Tensor) -> torch.Tensor:
        layer = self.layers[index]
        kind, window = layer["kind"], (layer["stride"], layer["padding"])
        if kind >= MAX_POOL:
            return functional.max_pool2d(x, layer["kernel"]) if kind == MAX_POOL else x
        weight = self.weights[f"w{index}"]
        if kind == DEPTHWISE:
            return functional.conv2d(x, weight, None, *window, groups=layer["channels"])
        bias = self.weights[f"b{index}"]
        if kind == CONVOLUTION:
            return functional.conv2d(x, weight, bias, *window)
        if kind == TRANSPOSED:
            return functional.conv_transpose2d(x, weight, bias, *window)
        y = functional.linear(x.flatten(1), weight, bias)
        if layer["height"] == 1:
            return y
        shape = (-1, layer["height"], layer["width"], layer["channels"])
        return y.reshape(shape).permute(0, 3, 1, 2)

    def tensors(self, x: torch.Tensor) -> list[torch.Tensor]:
        tensors = [x]
        for index, layer in enumerate(self.layers):
            y = self.operate(index, tensors[layer["input"]])
            if layer["activation"]:
                y = functional.silu(y) if layer["activation"] == SWISH else functional.relu(y)
            tensors.append(y + tensors[layer["addend"]] if layer["addend"] >= 0 else y)
        return tensors

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.tensors(x)[-1]
