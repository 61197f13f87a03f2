"""Reading the CUDA Array Interface, version 3."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np


@runtime_checkable
class CudaArray(Protocol):
    """An array on the GPU, such as CuPy's or PyTorch's."""

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


class DeviceArray(NamedTuple):
    """A dense array on the GPU. `stream` is where work on it may still be queued."""

    address: int
    read_only: bool
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    stream: int | None

    @classmethod
    def of(cls, array: CudaArray) -> "DeviceArray":
        entries = array.__cuda_array_interface__
        shape, dtype = tuple(entries["shape"]), np.dtype(entries["typestr"])
        dense_stride = dtype.itemsize
        for size, stride in zip(shape[::-1], (entries.get("strides") or ())[::-1], strict=False):
            if size > 1 and stride != dense_stride:
                raise ValueError("give dense arrays, in row-major order")
            dense_stride *= size
        if entries.get("mask") is not None:
            raise ValueError("masked arrays are not supported")
        if entries.get("stream") == 0:
            raise ValueError("the array names stream 0, which its interface forbids as ambiguous")
        address, read_only = entries["data"]
        return cls(address, read_only, shape, dtype, entries.get("stream"))
