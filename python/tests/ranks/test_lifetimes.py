import gc
import os
import sys
import tracemalloc
import weakref

import halo4py as halo
import numpy as np
import pytest
from support import filled, numbered, padded, rank, size, world

UPDATES = int(os.environ.get("HALO4PY_TEST_UPDATES", 2000))


def test_a_plan_keeps_the_arrays_that_it_is_bound_to():
    grid = halo.Grid(8, True)
    arrays = [np.zeros_like(grid.zeros(1)) for _ in range(3)]
    alive = [weakref.ref(array) for array in arrays]
    plan = grid.plan(arrays[0][:], width=1)
    plan.rebind((arrays[0], arrays[1]))
    last = arrays.pop()
    del arrays, grid
    assert [ref() is not None for ref in alive] == [False, True, True]
    plan.fields[0].rebind(last)
    del last
    plan.exchange()
    assert [ref() is not None for ref in alive] == [False, False, True]
    del plan
    assert alive[2]() is None


def test_an_update_keeps_its_arrays_until_it_has_finished():
    grid = halo.Grid(8, True)
    u = grid.zeros(1)
    alive, update = weakref.ref(u), grid.updating(u, width=1)
    del u, grid
    while not update.test():
        assert alive() is not None
    update.finish()
    assert alive() is None
    with pytest.raises(halo.StateError, match="ended"):
        update.finish()


def test_memory_outlives_its_context_and_its_array():
    with halo.Context() as context:
        view = memoryview(context.zeros(100_000)[::2])
        view[7] = 5
        assert not context.zeros(100_000).any() and view[7] == 5
    del context
    gc.collect()
    assert sum(view) == 5


def test_what_is_closed_says_so():
    with halo.Context() as context:
        grid, whole = halo.Grid(8, True, comm=context), numbered(8)
        u, like = filled(grid, whole, 1), grid.pattern(1)
        plan = grid.plan(u, like=like)
        (field,) = plan.fields
    grid.close()
    with plan.exchanging(), pytest.raises(halo.StateError):
        plan.close()
    assert np.array_equal(u, padded(grid, whole, 1))
    plan.close()
    plan.close()
    for call in plan.exchange, field.interior, like.set_zero_pivots, grid.zeros, lambda: grid.update(u, width=1):
        with pytest.raises(halo.StateError, match="closed"):
            call()


def test_ranks_collect_at_different_times():
    """While one rank collects, the others wait for it outside halo."""
    grid = halo.Grid(8, True, comm=halo.Context())
    cycle = [grid, grid.plan(grid.zeros(1), width=1)]
    grid.update(grid.zeros(1), width=1)
    cycle.append(cycle)
    alive = weakref.ref(grid.context)
    del grid
    for turn in range(size):
        if turn == rank:
            del cycle
            gc.collect()
            assert alive() is None
        world.Barrier()


def test_a_plan_that_is_collected_while_started_keeps_its_arrays():
    grid = halo.Grid(8, True, comm=halo.Context(log="off"))
    u = grid.zeros(1)
    alive, plan = weakref.ref(u), grid.plan(u, width=1)
    plan.start()
    while not plan.test():
        pass
    del plan, u
    assert alive() is not None


def resident_bytes():
    with open("/proc/self/statm") as figures:
        return int(figures.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_memory_stays_level():
    grid = halo.Grid((8, 8), True)
    u, like = grid.zeros(1), grid.pattern(1)
    plan = grid.plan(u, width=1)

    def run(count):
        for _ in range(count):
            grid.update(u[:], width=1)
            grid.updating(u, like=like, name="split").finish()
            plan.exchange()

    run(100)
    resident, references = resident_bytes(), sys.getrefcount(u)
    run(UPDATES)
    assert resident_bytes() - resident < 2**20 and sys.getrefcount(u) == references
    tracemalloc.start()
    run(500)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 4000
