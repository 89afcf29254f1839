"""Device arrays from a small DLPack producer, on the simulated driver or a real GPU, through tests/sim/gpu.h."""

import ctypes as c
import gc
import os
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path
from types import SimpleNamespace

import halo4py as halo
import numpy as np
import pytest
from support import filled, numbered, padded, rank, world

DEVICE_TYPE = {"cuda": 2, "hip": 10}[os.environ["TEST_GPU"]]
P = c.c_void_p


@pytest.fixture(scope="module")
def gpu():
    tests = Path(__file__).parents[3] / "tests"
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", '-DTEST_HIP_LIBRARY="libamdhip64.so"', f"-I{tests}"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", *flags, tests / "sim/gpu.c", "-o", f"{folder}/gpu.so"], check=True)
        gpu = c.CDLL(f"{folder}/gpu.so")
    gpu.test_gpu_alloc.restype = gpu.test_gpu_stream_create.restype = P
    gpu.test_gpu_require()
    return gpu


class Tensor(c.Structure):
    _fields_ = [("data", P), ("device", c.c_int32 * 2), ("ndim", c.c_int32), ("type", c.c_uint8 * 4), ("shape", P)]
    _fields_ += [("strides", P), ("offset", c.c_uint64), ("owner", P), ("deleter", P)]


class DeviceArray:
    """Doubles in C order, from a producer of before DLPack 1."""

    device = SimpleNamespace(id=0)

    def __init__(self, gpu, values):
        self.gpu, self.shape, self.bytes, self.asked = gpu, values.shape, c.c_size_t(values.nbytes), []
        self.data = P(gpu.test_gpu_alloc(0, self.bytes))
        gpu.test_gpu_upload(self.data, P(values.ctypes.data), self.bytes, None)
        self.extents = np.array(values.shape, np.int64)
        self.tensor = Tensor(
            self.data.value - 8, (DEVICE_TYPE, 0), values.ndim, (2, 64, 1, 0), self.extents.ctypes.data
        )
        self.tensor.offset = 8

    def __dlpack_device__(self):
        return DEVICE_TYPE, 0

    def __dlpack__(self, stream):
        self.asked.append(stream)
        return c.PYFUNCTYPE(c.py_object, P, c.c_char_p, P)(("PyCapsule_New", c.pythonapi))(
            c.addressof(self.tensor), b"dltensor", None
        )

    def late_copy_from(self, other, stream):
        self.gpu.test_gpu_delay(P(stream), c.c_double(0.05))
        self.gpu.test_gpu_copy(self.data, other.data, self.bytes, P(stream))

    def get(self, stream):
        values = np.empty(self.shape)
        self.gpu.test_gpu_download(P(values.ctypes.data), self.data, self.bytes, P(stream))
        return values


def stand_in(name, current):
    """As much of a framework as says what its current stream is."""
    if name == "cupy":
        cuda = SimpleNamespace(get_current_stream=lambda _: SimpleNamespace(ptr=current[0]))
        return SimpleNamespace(ndarray=DeviceArray, cuda=cuda)
    cuda = SimpleNamespace(current_stream=lambda _: SimpleNamespace(cuda_stream=current[0]))
    return SimpleNamespace(Tensor=DeviceArray, cuda=cuda)


@pytest.fixture(scope="module")
def grid(gpu):
    return halo.Grid((8, 6), True, comm=halo.Context(gpu_specialize=False))


@pytest.mark.parametrize("how", ["update", "updating", "exchange", "exchanging", "gather"])
@pytest.mark.parametrize("framework", ["cupy", "torch", None])
def test_an_exchange_follows_the_current_stream(gpu, grid, how, framework, monkeypatch):
    whole, current = numbered(grid.shape), [0]
    if framework:
        monkeypatch.setitem(sys.modules, framework, stand_in(framework, current))
    u, late = DeviceArray(gpu, grid.zeros(1)), DeviceArray(gpu, filled(grid, whole, 1))
    plan = grid.plan(u, width=1)
    grid.update(u, width=1)  # so that no commit hides a race
    grid.updating(u, width=1).finish()
    gpu.test_gpu_sync()
    assert set(u.asked) == {1 if DEVICE_TYPE == 2 else 0}

    stream = current[0] = gpu.test_gpu_stream_create()
    named = {} if framework else {"stream": SimpleNamespace(__cuda_stream__=lambda: (0, stream))}
    u.late_copy_from(late, stream)
    if how == "gather":
        gathered = grid.gather(u, width=1, **named)
        assert rank > 0 or np.array_equal(gathered, whole)
        return
    if how == "update":
        grid.update(u, width=1, **named)
    elif how == "exchange":
        plan.exchange(**named)
    else:
        with grid.updating(u, width=1, **named) if how == "updating" else plan.exchanging(**named):
            pass
    assert np.array_equal(u.get(stream), padded(grid, whole, 1))
    assert how.startswith("exchang") or u.asked[-1] == stream


def test_a_host_free_plan_is_collected_without_waiting_for_its_queue(gpu, grid):
    whole, stream = numbered(grid.shape), gpu.test_gpu_stream_create()
    u = DeviceArray(gpu, filled(grid, whole, 1))
    plan = grid.plan(u, width=1, host_free=True)
    assert "host-free" in plan.describe()
    if rank > 0:
        world.Barrier()
    plan.exchange(stream)
    alive = weakref.ref(u)
    del plan, u
    gc.collect()
    if rank == 0:
        world.Barrier()
    assert np.array_equal(alive().get(stream), padded(grid, whole, 1))
    grid.plan()
    assert alive() is None
