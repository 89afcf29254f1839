import halo4py as halo
import numpy as np
import pytest
from mpi4py import MPI
from support import filled, left, numbered, padded, rank, right, size


def test_exchanging_overlaps_the_interior():
    grid, whole = halo.Grid((12, 12), True), numbered((12, 12))
    u, covered = filled(grid, whole, 1), grid.zeros(1)
    plan = grid.plan(u, width=1, name="heat", stats=False)
    (field,) = plan.fields
    with plan.exchanging():
        covered[field.interior()] += 1
        while not plan.test():
            pass
    for box in field.rim():
        covered[box] += 1
    assert np.array_equal(u, padded(grid, whole, 1))
    assert np.array_equal(covered, filled(grid, np.ones((12, 12)), 1))
    assert plan.stat("exchanges") == 1 and plan.stat_summary("exchanges") == (1, 1, 1)
    assert "heat" in plan.describe()


def test_an_exception_in_the_block_still_finishes():
    grid = halo.Grid(8, True)
    plan = grid.plan(grid.zeros(1), width=1)
    with pytest.raises(ZeroDivisionError), plan.exchanging():
        raise ZeroDivisionError
    plan.exchange()
    assert plan.stat("exchanges") == 2


def test_rebinding():
    grid, whole = halo.Grid((8, 8), True), numbered((8, 8))
    u, v, w = (filled(grid, k * whole, 1) for k in (1, 2, 3))
    plan = grid.plan(u, width=1)
    plan.rebind((u, v))
    plan.exchange()
    plan.fields[0].rebind(w)
    plan.exchange()
    assert np.array_equal(u, filled(grid, whole, 1))
    assert np.array_equal(v, padded(grid, 2 * whole, 1)) and np.array_equal(w, padded(grid, 3 * whole, 1))
    with pytest.raises(halo.ArgumentError, match="type f4"):
        plan.rebind((w, w.astype("f4")))


def test_faces_and_variable_counts():
    a, message, inbox = np.full((3, 4), float(rank)), np.arange(5) + rank, np.zeros(5, int)
    message.flags.writeable = False
    plan = halo.Plan()
    plan.add_send(a[:, 1], right)
    plan.add_recv(a[::-1, 0], left)
    sent, received = plan.add_send(message, right, tag=1), plan.add_recv(inbox, left, tag=1)
    sent.count = 5
    plan.commit()
    sent.count = 2
    plan.exchange()
    assert (a[:, 0] == left).all() and received.count == 2 and list(inbox) == [left, left + 1, 0, 0, 0]


def test_lists_and_numbers():
    x, y = np.array([10 * rank, 10 * rank + 1, -1, -1]), np.array([rank + 0.5, -1.0])
    plan = halo.Plan()
    field = plan.add_list(x)
    field.add_send([1, 0], right)
    field.add_recv(np.array([2, 3], "u1"), left)
    plan.add_numbered(y, owned=[7 * rank], ghosts=[7 * right])
    plan.commit()
    plan.exchange()
    assert list(x[2:]) == [10 * left + 1, 10 * left] and y[1] == right + 0.5


def test_a_transpose_and_its_adjoint():
    x, _, z = halo.Grid.pencils((6, 5, 4))
    whole = numbered((6, 5, 4), "c16")
    a, b = whole[x.block].copy(), z.zeros(dtype="c16", order="F")
    for reverse in None, "sum":
        read = b if reverse else a
        read.flags.writeable = False
        plan = halo.Plan(reverse=reverse)
        plan.add(z, b, source=plan.add(x, a))
        plan.commit()
        plan.exchange()
        read.flags.writeable = True
    assert np.array_equal(b, whole[z.block]) and np.array_equal(a, 2 * whole[x.block])


def test_a_sweep_gives_the_plain_result():
    grid, whole = halo.Grid((12, 8), True), numbered((12, 8))
    u = grid.zeros(1)
    plan, expected = grid.plan(u, width=1, sweep=0), padded(grid, whole, 1)
    (field,) = plan.fields
    plan.begin()
    with pytest.raises(halo.StateError, match="ready"):
        field.wait(0)
    for layer in range(1, len(u) - 1):
        u[layer, 1:-1] = expected[layer, 1:-1]
        field.ready(layer)
    for layer in range(len(u)):
        field.wait(layer)
        assert np.array_equal(u[layer], expected[layer])
    plan.finish()


@pytest.mark.parametrize("dtype, value", [([("a", "f8"), ("b", "i2")], (1.5, -2)), ("c8", 1 - 2j), ("u8", 2**63 + 1)])
def test_the_values_of_a_field_have_its_type(dtype, value):
    grid = halo.Grid.from_blocks(3, [np.s_[:2]] if rank == 0 else [])
    u, plan = grid.zeros_per_block(1, dtype), halo.Plan()
    field = plan.add(grid, u, width=1)
    field.set_wall("constant", value)
    field.set_hole(value)
    plan.commit()
    plan.exchange()
    assert rank > 0 or u[0][0] == u[0][3] == np.array(value, dtype)


def test_one_off_messages():
    with halo.Context(MPI.COMM_WORLD) as context:
        a, plain, status = numbered((4, 4)) + rank, np.zeros(4), MPI.Status()
        sends = [context.isend(a[::-1, 1], right, tag) for tag in (3, 4)]
        context.irecv(a[:, 0], tag=3).wait(status)
        context.comm.Recv(plain, left, 4)
        never = context.irecv(plain, tag=99)
        never.cancel()
        for request in *sends, never:
            request.wait()
        assert (status.source, status.tag) == (left, 3)
        assert list(a[:, 0]) == list(plain) == [left + n for n in (14, 10, 6, 2)]
        assert context.size == size and context.describe() and halo.describe()
