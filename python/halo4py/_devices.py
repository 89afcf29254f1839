"""Arrays that have no buffer, and the streams of those on a GPU. No framework is ever imported here."""

import operator
import sys
from typing import Any

import numpy as np

from halo4py._errors import ArgumentError

# DLPack's kinds of device.
CPU, CUDA, CUDA_HOST, ROCM, ROCM_HOST, CUDA_MANAGED = 1, 2, 3, 10, 11, 13
LEGACY_CUDA_STREAM = 1


def current_stream(array: Any) -> int:
    """The stream on which the array's framework now queues its work: 0, the default one, for any other array."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        return int(torch.cuda.current_stream(array.device).cuda_stream)
    if cupy and isinstance(array, cupy.ndarray):
        return int(cupy.cuda.get_current_stream(array.device.id).ptr)
    return 0


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    try:
        handle = operator.index(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))
    except TypeError:
        handle = -1
    if not 0 <= handle < 2**64:
        raise ArgumentError(f"`stream` is {stream!r}, which is neither a stream nor the address of one")
    return handle


def capsule(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # a producer from before DLPack 1
        return array.__dlpack__(stream=stream)


def export(array: Any, stream: Any) -> tuple[object, int | None]:
    """A DLPack capsule or a memoryview, and for a device array the stream on which its producer has made it ready."""
    if isinstance(array, np.ndarray):  # of dates or times, for example
        if array.dtype.hasobject:
            raise ArgumentError("holds Python objects")
        return array.view(f"V{array.itemsize}").data, None
    if not hasattr(array, "__dlpack_device__"):
        raise ArgumentError(f"is of type {type(array).__name__}, which has neither the buffer protocol nor DLPack")
    try:
        device = int(array.__dlpack_device__()[0])
        if device in (CPU, CUDA_HOST, ROCM_HOST):
            return capsule(array, None), None
        if device in (CUDA, CUDA_MANAGED, ROCM):
            handle = current_stream(array) if stream is None else stream_handle(stream)
            return capsule(array, handle or (0 if device == ROCM else LEGACY_CUDA_STREAM)), handle
    except Exception as error:
        raise ArgumentError(f"cannot be had by DLPack: {error}") from error
    raise ArgumentError(f"is on a device of DLPack's kind {device}, but halo takes the host, CUDA and ROCm")
