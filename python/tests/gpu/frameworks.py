"""Checks the order of streams with CuPy and PyTorch, whichever has a GPU here. scripts/gpu-check runs it."""

import importlib
import importlib.util
import sys

import halo4py as halo
import numpy as np


def with_cupy(cupy):
    def slowly(array):
        work = cupy.ones((4096, 4096), "f4")
        return array + (work @ work @ work)[0, 0] * 0

    return cupy.asarray, cupy.asnumpy, slowly, cupy.cuda.Stream(non_blocking=True)


def with_torch(torch):
    def slowly(array):
        work = torch.ones(4096, 4096, device="cuda")
        return array + (work @ work @ work)[0, 0] * 0

    stream = torch.cuda.stream(torch.cuda.Stream())
    return lambda a: torch.tensor(a, device="cuda"), lambda t: t.cpu().numpy(), slowly, stream


def check(upload, download, slowly, stream):
    grid, whole = halo.Grid((64, 48), True), np.arange(64.0 * 48).reshape(64, 48)
    expected = np.pad(whole, 1, "wrap")[tuple(slice(cells.start, cells.stop + 2) for cells in grid.block)]
    with stream:
        u, cells = upload(grid.zeros(1)), upload(whole[grid.block].copy())
        plan = grid.plan(u, width=1)
        for step, exchange in enumerate([plan.exchange, lambda: grid.update(u, width=1)] * 3, 1):
            u[1:-1, 1:-1] = slowly(step * cells)
            exchange()
            assert np.array_equal(download(u + 0), step * expected)


def check_gradient(torch):
    grid = halo.Grid((64, 48), True)
    x = torch.ones(2, *grid.zeros().shape, device="cuda", requires_grad=True)
    y = importlib.import_module("halo4py.torch").pad(grid, x, width=1)
    torch.nn.functional.avg_pool2d(y, 3, 1, divisor_override=1).sum().backward()
    assert (x.grad == 9).all()


checked = []
for name, adapter in ("cupy", with_cupy), ("torch", with_torch):
    if importlib.util.find_spec(name) and (framework := importlib.import_module(name)).cuda.is_available():
        check(*adapter(framework))
        if name == "torch":
            check_gradient(framework)
        checked.append(name)
print(f"checked: {', '.join(checked)}") if checked else sys.exit("neither CuPy nor PyTorch finds a GPU")
