"""halo4py against mpi4py on the seven cases of halo-bench's suite, and against the same calls from C.

Run it as: mpiexec -n 2 --bind-to core python bench.py. It needs cc. Contestants take turns in short rounds; a time is
the median of its rounds, each on its slowest rank. Every contestant's ghosts are verified first.
"""

import argparse
import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import halo4py as halo
import numpy as np
from baselines import Array, Case, by_datatypes, by_slices, exchange, world
from halo4py import _core
from mpi4py import MPI

Loop = Callable[[int], object]  # makes so many exchanges
ALL = (True,) * 3

# The axes are halo-bench's in reverse, since its first is the fastest.
SUITE = {
    "tiny": Case((16, 16, 16), 0, (1, 1, 1), ALL),
    "plane": Case((256, 256), 1, (1, 1), (True, True)),
    "cube": Case((64, 64, 64), 0, (2, 2, 2), ALL),
    "strided": Case((64, 64, 64), 2, (1, 1, 1), (False, False, True)),
    "slab": Case((128, 128, 128), 0, (2, 2, 2), (True, False, False)),
    "weather": Case((60, 48, 48), 1, (0, 3, 3), (False, True, True), 16),
    "big": Case((192, 192, 192), 0, (3, 3, 3), ALL, 4),
}


def repeated(call: Callable[[], None]) -> Loop:
    def loop(times: int) -> None:
        for _ in range(times):
            call()

    return loop


def updates(grid: halo.Grid, arrays: list[Array], width: tuple[int, ...] | int) -> Loop:
    def of_one(times: int) -> None:
        (u,) = arrays
        for _ in range(times):
            grid.update(u, width=width)

    return of_one if len(arrays) == 1 else repeated(lambda: grid.update(*arrays, width=width))


def race(loops: dict[str, Loop], seconds: float) -> dict[str, float]:
    """Microseconds for one exchange of each."""

    def timed(loop: Loop, times: int) -> float:
        loop(1)
        world.Barrier()
        began = time.perf_counter()
        loop(times)
        return float(world.allreduce(time.perf_counter() - began, MPI.MAX)) / times

    counts = {name: max(1, int(min(0.005, seconds) / timed(loop, 3))) for name, loop in loops.items()}
    rounds: dict[str, list[float]] = {name: [] for name in loops}
    spent = 0.0
    while spent <= seconds:
        for name, loop in loops.items():
            rounds[name].append(timed(loop, counts[name]))
            spent += rounds[name][-1] * counts[name]
    return {name: 1e6 * statistics.median(times) for name, times in rounds.items()}


def verify(name: str, loop: Loop, case: Case, grid: halo.Grid, arrays: list[Array]) -> None:
    own = tuple(slice(w, w + n) for n, w in zip(case.cells, case.widths, strict=True))
    expected = np.zeros(())
    for cells, w, n, wraps in zip(grid.block, case.widths, grid.shape, case.periodic, strict=True):
        index = np.arange(cells.start - w, cells.stop + w)
        expected = np.add.outer(n * expected, np.where(wraps | (index == index % n), index % n, np.nan))
    for number, array in enumerate(arrays):
        array[...] = np.nan
        array[own] = expected[own] + number / 32
    loop(1)
    for number, array in enumerate(arrays):
        if not np.array_equal(array, expected + number / 32, equal_nan=True):
            raise RuntimeError(f"{name} has wrong ghosts")


def run_case(case: Case, seconds: float) -> dict[str, float]:
    ranks = [world.size if axis == case.cut else 1 for axis in range(len(case.cells))]
    grid = halo.Grid(np.multiply(case.cells, ranks).tolist(), case.periodic, ranks=ranks)
    shared = [grid.zeros(case.widths) for _ in range(case.fields)]
    plain = [np.zeros_like(array) for array in shared]
    contestants = {
        "slices": (repeated(exchange(case, plain, by_slices)), plain),
        "datatypes": (repeated(exchange(case, plain, by_datatypes)), plain),
        "update": (updates(grid, plain, case.widths), plain),
        "plan": (repeated(grid.plan(*plain, width=case.widths).exchange), plain),
        "update+zeros": (updates(grid, shared, case.widths), shared),
        "plan+zeros": (repeated(grid.plan(*shared, width=case.widths).exchange), shared),
    }
    for name, (loop, arrays) in contestants.items():
        verify(name, loop, case, grid, arrays)
    return race({name: loop for name, (loop, _) in contestants.items()}, seconds)


def overheads(seconds: float) -> dict[str, float]:
    here = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-O2", "-shared", "-fPIC", f"-I{here.parents[1]}/include", f"{here}/loops.c", _core.__file__]
        subprocess.run([*command, "-o", f"{folder}/loops.so"], check=True)
        c = ctypes.CDLL(f"{folder}/loops.so")
    grid = halo.Grid((8 * world.size, 8), True, ranks=(world.size, 1))
    u = grid.zeros(1)
    plan = grid.plan(u, width=1)
    to_grid, to_plan, to_u = map(ctypes.c_void_p, (grid._handle.address, plan._handle.address, u.ctypes.data))
    loops: dict[str, Loop] = {
        "update": updates(grid, [u], 1),
        "update in C": lambda times: c.update_in_c(to_grid, to_u, *map(ctypes.c_int64, u.shape), times),
        "plan": repeated(plan.exchange),
        "plan in C": lambda times: c.exchange_in_c(to_plan, times),
    }
    if loops["update in C"](1) or loops["plan in C"](1):
        raise RuntimeError("a call from C has failed")
    return race(loops, seconds)


def say(line: str) -> None:
    if world.rank == 0:
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each case")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the cells on each axis")
    flags = parser.parse_args()
    gains: dict[str, list[float]] = {}
    for title, case in SUITE.items():
        cells = tuple(max(3, round(n * flags.scale)) for n in case.cells)
        times = run_case(replace(case, cells=cells), flags.seconds)
        if not gains:
            say(f"{'microseconds':<16}" + "".join(f"{name:>14}" for name in times))
        say(f"{title:<16}" + "".join(f"{each:14.2f}" for each in times.values()))
        for name, each in times.items():
            gains.setdefault(name, []).append(min(times["slices"], times["datatypes"]) / each)
    say("\nTimes as fast as the better of slices and datatypes:")
    say("geometric mean  " + "".join(f"{statistics.geometric_mean(each):14.2f}" for each in gains.values()) + "\n")
    times = overheads(flags.seconds)
    for call, name in ("grid.update", "update"), ("plan.exchange", "plan"):
        say(f"{call} adds {times[name] - times[name + ' in C']:.2f} microseconds to C's {times[name + ' in C']:.2f}")


if __name__ == "__main__":
    main()
