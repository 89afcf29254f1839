"""Rank 0 waits in halo for peers that do not come until it has left. So these need two ranks or more."""

import signal
import threading
from contextlib import contextmanager

import halo4py as halo
import numpy as np
import pytest
from support import filled, numbered, padded, rank, size, world


@contextmanager
def ctrl_c():
    """The signal comes from another thread, which runs only if the wait has released the interpreter's lock."""
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def grid():
    return halo.Grid(4 * size, True, comm=halo.Context(log="off"))


@pytest.mark.parametrize("how", ["plan", "update", "sweep"])
def test_an_interrupted_exchange_can_be_finished(grid, how):
    whole = numbered(grid.shape)
    u = filled(grid, whole, 1)
    plan = grid.plan(u, width=1, sweep=0 if how == "sweep" else None)
    grid.updating(grid.zeros(1), width=1).finish()
    if rank > 0:
        world.Barrier()
    running = grid.updating(u, width=1) if how == "update" else plan.start() or plan
    if rank == 0:
        with ctrl_c():
            plan.fields[0].wait(0) if how == "sweep" else running.finish()
        world.Barrier()
    running.finish()
    assert np.array_equal(u, padded(grid, whole, 1))


COLLECTIVES = {
    "grid": lambda grid, plan: halo.Grid(8, comm=grid.context),
    "first update": lambda grid, plan: grid.update(grid.zeros(1), width=1),
    "commit": lambda grid, plan: grid.plan(),
    "gather": lambda grid, plan: grid.gather(grid.zeros()),
    "summary": lambda grid, plan: plan.stat_summary("exchanges"),
    "close": lambda grid, plan: grid.context.close(),
}


@pytest.mark.parametrize("name", COLLECTIVES)
def test_an_interrupted_collective_call_tells_the_others(grid, name):
    plan = grid.plan()
    if rank == 0:
        with ctrl_c():
            COLLECTIVES[name](grid, plan)
    world.Barrier()
    if rank > 0:
        with pytest.raises(halo.TransportError, match="on rank 0: the wait was interrupted"):
            COLLECTIVES[name](grid, plan)


def test_other_waits_end(grid):
    comm, u = world.Dup(), grid.zeros(1)
    grid.update(u, width=1)
    if rank == 0:
        with ctrl_c():
            grid.update(u, width=1)
        with ctrl_c():
            halo.Context(comm)
        request = grid.context.irecv(u, tag=99)
        with ctrl_c():
            request.wait()
        request.cancel()
        request.wait()
    world.Barrier()
    if rank > 0:
        comm.Ibarrier().Wait()  # the one that rank 0 has left behind
    world.Barrier()


def test_a_handler_that_returns_lets_the_wait_go_on_and_may_collect(grid):
    plan, garbage = grid.plan(grid.zeros(1), width=1), [grid.plan(grid.zeros(1), width=1)]
    if rank == 0:

        def handler(*_):
            garbage.clear()
            with pytest.raises(halo.StateError, match="signal handler"):
                plan.test()
            world.Barrier()

        before = signal.signal(signal.SIGUSR1, handler)
        threading.Timer(0.1, signal.raise_signal, [signal.SIGUSR1]).start()
        plan.exchange()
        signal.signal(signal.SIGUSR1, before)
    else:
        world.Barrier()
        plan.exchange()
    assert plan.stat("exchanges") == 1


def test_a_timeout_leaves_the_plan_started(grid):
    plan = grid.plan(grid.zeros(1), width=1, timeout=0.05 if rank == 0 else 0)
    if rank == 0:
        with pytest.raises(TimeoutError, match="rank 1"):
            plan.exchange()
    world.Barrier()
    if rank > 0:
        plan.start()
    while not plan.test():
        pass
    plan.finish()
