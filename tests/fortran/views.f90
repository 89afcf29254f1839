! Memory held by its address. This also runs against the interface that a compiler without descriptors gets.
program views
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_loc, c_null_ptr, c_ptr
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use halo_f08
    use harness
    implicit none

    call begin_tests()
    call fields()
    call faces_and_lists()
    call mistakes()
    call end_tests()

contains

    subroutine fields()
        real(real64), pointer :: u(:, :, :)
        type(halo_view) :: whole, level, turned
        type(halo_plan) :: plan
        type(halo_field) :: field
        type(c_ptr) :: address
        integer(int64) :: offset
        integer :: bytes
        logical :: dense, turned_dense

        call halo_memory_alloc(ctx, 8 * 3 * (nx + 2) * (ny + 2), address)
        call c_f_pointer(address, u, [nx + 2, ny + 2, 3])
        u = spread(before(1), 3, 3)
        whole = halo_view_dense(address, HALO_TYPE_F64, shape(u))
        level = halo_view_slice(whole, axis=3, first=3, count=1)
        turned = halo_view_permute(level, [3, 2, 1])
        call halo_view_is_contiguous(level, dense)
        call halo_view_is_contiguous(turned, turned_dense)
        call halo_view_span(halo_view_slice(whole, 1, 2_int64, 2, step=-1), offset, bytes)
        call check(dense .and. .not. turned_dense, "contiguous means in array element order")
        call check(offset == -8 .and. bytes == 8 * (size(u) - nx), "the span of a reversed slice")

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, turned, lo=[1, 1], axes=[3, 2], memory=HALO_MEMORY_HOST, field=field)
        call halo_plan_commit(plan)
        call halo_plan_start(plan, stream=c_null_ptr)
        call halo_plan_finish(plan)
        call check(all(u(:, :, 3) == after(1) .and. u(:, :, 2) == before(1)), "a slice of an address")
        turned = halo_view_permute(halo_view_slice(whole, 3, 2, 1), [3, 2, 1])
        call halo_field_rebind(field, turned)
        call halo_plan_exchange(plan)
        call check(all(u(:, :, 2) == after(1) .and. u(:, :, 1) == before(1)), "rebinding a view")
        call halo_plan_destroy(plan)

        whole = halo_view_dense(address, HALO_TYPE_F64, [ny + 2, nx + 2], order=HALO_ORDER_C)
        call halo_grid_update(grid, whole, width=1, axes=[2, 1])
        call check(all(u(:, :, 1) == after(1)), "an update of a view in C's order")
        call halo_memory_free(ctx, address)
    end subroutine fields

    subroutine faces_and_lists()
        integer, target :: x(8), moved(8), y(2), points(0:4)
        type(halo_view) :: from, to, view
        type(halo_grid) :: ring
        type(halo_plan) :: plan
        type(halo_field) :: field

        call halo_grid_create(ring, ctx, [2 * nranks], [.true.], [2 * rank + 1], [2])
        moved = [10 * rank + [1, 2, 3, 4], 0, 0, 0, 0]
        y = [rank, -1]
        points = [-1, 2 * rank + [1, 2, 3], -1]
        from = halo_view_dense(c_loc(x), HALO_TYPE_I32, [8])
        to = halo_view_dense(c_loc(moved), HALO_TYPE_I32, [8])
        call halo_plan_create(plan, ctx)
        view = halo_view_slice(from, 1, 1, 2)
        call halo_plan_add_send(plan, view, right, tag=4)
        view = halo_view_slice(from, 1, 5, 2)
        call halo_plan_add_recv(plan, view, left, tag=4)
        call halo_plan_add_list(plan, from, field)
        call halo_field_add_send(field, [4], left)
        call halo_field_add_recv(field, [8], right)
        view = halo_view_dense(c_loc(y), HALO_TYPE_I32, [2])
        call halo_plan_add_numbered(plan, view, owned=[rank], ghosts=[left])
        view = halo_view_dense(c_loc(points), HALO_TYPE_I32, [5])
        call halo_plan_add_staggered(plan, ring, view, [.true.], width=1)
        call halo_plan_commit(plan)
        call halo_plan_rebind_array(plan, from, to)
        call halo_plan_rebind_arrays(plan, [to], [from])
        call halo_plan_rebind_arrays(plan, [view, from], [view, to])
        call halo_plan_exchange(plan)
        call check(all(moved(5:) == [10 * left + [1, 2], 0, 10 * right + 4]) .and. y(2) == left, "faces and lists")
        call check(points(0) == 2 * left + 2 .and. points(4) == 2 * right + 2, "a staggered view")
        call halo_plan_destroy(plan)
        call halo_grid_destroy(ring)
    end subroutine faces_and_lists

    subroutine mistakes()
        integer, target :: x(8)
        type(halo_view) :: view, never_set
        type(halo_plan) :: plan
        character(len=300) :: errmsg
        integer :: stat

        view = halo_view_slice(halo_view_dense(c_loc(x), HALO_TYPE_I32, [8]), 1, 8, 2)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, view, rank, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "does not fit")
        call halo_plan_add_field(plan, grid, never_set, width=1, stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, "the view was never given a value")
        call halo_plan_destroy(plan)
    end subroutine mistakes
end program views
