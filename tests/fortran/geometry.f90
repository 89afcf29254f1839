! The twins that describe geometry. C's tests cover the geometry; these cover counting from 1, and the order of axes.
module test_geometry
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use halo_f08
    use harness
    implicit none
    private
    public :: run_geometry

contains

    subroutine run_geometry()
        call grid_questions()
        call indices_in_components()
        call blocks_and_holes()
        call staggered_with_walls()
        call reverse_sum()
        call depth_and_direction()
        call interior_and_rim()
        call folded_vector()
        call index_lists()
        call variable_face()
        call texts_and_figures()
    end subroutine run_geometry

    subroutine grid_questions()
        integer(int64) :: cells(2), table(2, 2)
        integer :: ndim, owner, first(2), count(2)
        logical :: periodic(2)
        type(halo_grid) :: other

        call halo_grid_shape(grid, ndim, cells, periodic)
        call check(ndim == 2 .and. all(cells == [ni, nj]) .and. all(periodic .eqv. [.true., .false.]), "the shape")
        call halo_grid_owner(grid, [is + ni, js], owner)
        call check(owner == rank, "the owner of a block's first cell")
        call halo_grid_owner(grid, [1, 0], owner)
        call check(owner == MPI_PROC_NULL, "cell 0 is beyond the end")
        table = 0
        call halo_grid_preview([ni, nj], nranks, rank, table(1, :), table(2, :), periodic)
        call check(all(table(1, :) == [is, js] .and. table(2, :) == [nx, ny]), "a preview, into sections")
        call halo_grid_preview([8, 8], 2, 1, first, count)
        call check(all(first == [1, 5] .and. count == [8, 4]), "columns stay whole")

        table(1, :) = [2 * nranks, 2 * nranks]
        call halo_grid_create_ordered(other, ctx, table(1, :), HALO_ORDER_C, ranks=[0, 1])
        call halo_grid_block(other, 1, first, count)
        call check(all(first == [2 * rank + 1, 1] .and. count == [2, 2 * nranks]), "ranks")
        call halo_grid_destroy(other)
    end subroutine grid_questions

    subroutine indices_in_components()
        type :: range
            integer :: cells, first
            integer(int64) :: count
        end type range
        type(range), target :: axes(2)
        integer, pointer :: cells(:)

        axes = [range(ni, 0, 0), range(nj, 0, 0)]
        cells => axes%cells
        call halo_grid_preview(cells, nranks, rank, axes%first, axes%count, [.true., .false.])
        call check(all(axes%cells == [ni, nj] .and. axes%first == [is, js] .and. axes%count == [nx, ny]), &
                   "indices that are components")
    end subroutine indices_in_components

    ! Each rank has cells 1, 2 and 3 of its five, as two blocks.
    subroutine blocks_and_holes()
        integer, target :: a(0:3), b(0:2)
        type(halo_view) :: views(2)
        type(halo_grid) :: holed
        type(halo_plan) :: plan
        type(halo_field) :: field
        integer :: nblocks

        call halo_grid_create_blocks(holed, ctx, [5 * nranks], first=reshape(5 * rank + [1, 3], [1, 2]), &
                                     count=reshape([2, 1], [1, 2]), periodic=[.true.])
        call halo_grid_block_count(holed, nblocks)
        a = [0, 1, 2, 0]
        b = [0, 3, 0]
        views = [halo_view_of(a), halo_view_of(b)]
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, holed, views, width=1, field=field)
        call halo_field_set_hole(field, -9)
        call run_once(plan)
        call check(nblocks == 2 .and. all(a == [-9, 1, 2, 3]) .and. all(b == [2, 3, -9]), "two blocks beside a hole")
        b(1) = 4
        call halo_grid_update(holed, views, width=1)
        call check(a(3) == 4, "an update of two blocks")
        call halo_grid_destroy(holed)
    end subroutine blocks_and_holes

    subroutine staggered_with_walls()
        real(real64), target :: v(is - 1:is + nx, js - 1:js + ny + 1)
        real(real64) :: expected(is - 1:is + nx, js - 1:js + ny + 1)
        type(halo_plan) :: plan
        type(halo_field) :: field
        integer :: i, j

        do concurrent (i = is - 1:is + nx, j = js - 1:js + ny + 1)
            expected(i, j) = 100 * j + modulo(i - 1, ni)
            if (j == 0) expected(i, j) = -(200 + modulo(i - 1, ni))
            if (j == nj + 2) expected(i, j) = 0.1_real64
        end do
        v = untouched
        v(is:is + nx - 1, js:js + ny) = expected(is:is + nx - 1, js:js + ny)
        if (js + ny <= nj) v(:, js + ny) = untouched
        call halo_plan_create(plan, ctx)
        call halo_plan_add_staggered(plan, grid, v, staggered=[.false., .true.], width=1, field=field)
        call halo_field_set_shared(field, HALO_SHARED_OWNER)
        call halo_field_set_wall(field, 2, HALO_SIDE_LOW, HALO_WALL_MIRROR_ODD)
        call halo_field_set_wall(field, axis=2, side=HALO_SIDE_HIGH, wall=HALO_WALL_CONSTANT, value=0.1_real64)
        call run_once(plan)
        call check(all(v == expected), "a staggered field between walls")
    end subroutine staggered_with_walls

    subroutine reverse_sum()
        complex, target :: z(0:4)
        type(halo_grid) :: ring
        type(halo_plan) :: plan

        call halo_grid_create(ring, ctx, [3 * nranks], [.true.], first=[3 * rank + 1], count=[3])
        z = [cmplx(1, rank), (10.0, 0.0), (20.0, 0.0), (30.0, 0.0), cmplx(2, rank)]
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, ring, z, width=1)
        call halo_plan_set_reverse(plan, HALO_OP_SUM)
        call run_once(plan)
        call check(all(z(1:3) == [cmplx(12, left), (20.0, 0.0), cmplx(31, right)]), "a reverse sum")
        call halo_grid_destroy(ring)
    end subroutine reverse_sum

    subroutine depth_and_direction()
        real(real64), target :: u(-1:nx + 2, -1:ny + 2), f(3, 0:nx + 1, 0:ny + 1)
        real(real64) :: expected(-1:nx + 2, -1:ny + 2), full(0:nx + 1, 0:ny + 1), moved(3, 0:nx + 1, 0:ny + 1)
        type(halo_plan) :: plan
        type(halo_field) :: field

        u = before(2)
        f = spread(before(1), 1, 3)
        full = after(1)
        moved = f
        moved(3, 0, 1:ny) = full(0, 1:ny)
        expected = untouched
        expected(0:nx + 1, 0:ny + 1) = full
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u, width=2, field=field)
        call halo_field_set_depth(field, width=1)
        call halo_plan_add_field(plan, grid, f, width=1, axes=[2, 3], field=field)
        call halo_field_add_direction(field, [-1, 0], components=[3])
        call run_once(plan)
        call check(all(u == expected), "a depth")
        call check(all(f == moved), "one component in one direction")
    end subroutine depth_and_direction

    subroutine interior_and_rim()
        integer, target :: visits(0:nx + 1, 0:ny + 1)
        integer :: first(2, 0:4), count(2, 0:4), nboxes, b
        type(halo_plan) :: plan
        type(halo_field) :: field

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, visits, width=1, field=field)
        call halo_field_interior(field, first=first(:, 0), count=count(:, 0))
        call check(all(first(:, 0) == 3 .and. count(:, 0) == [nx, ny] - 2), "the interior, from 1")
        call halo_field_interior(field, 1, first(:, 0), count(:, 0), lower=lbound(visits))
        call halo_field_rim(field, 1, nboxes, first(:, 1:), count(:, 1:), lower=lbound(visits))
        visits = 0
        do b = 0, nboxes
            associate (box => visits(first(1, b):first(1, b) + count(1, b) - 1, &
                                     first(2, b):first(2, b) + count(2, b) - 1))
                box = box + 1
            end associate
        end do
        call check(all(visits(1:nx, 1:ny) == 1) .and. sum(visits) == nx * ny, "interior and rim tile the block")
        call halo_plan_destroy(plan)
    end subroutine interior_and_rim

    subroutine folded_vector()
        real(real64), target :: v(is - 1:is + nx, js - 1:js + ny)
        type(halo_grid) :: globe
        type(halo_plan) :: plan
        type(halo_field) :: field, none
        integer :: i

        call halo_grid_create(globe, ctx, [ni, nj], [.true., .false.], [is, js], [nx, ny])
        call halo_grid_add_fold(globe, axis=2, side=HALO_SIDE_HIGH, along=1, pivot=HALO_PIVOT_CORNER)
        v = before(1)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, globe, v, width=1, field=field)
        call halo_plan_set_vector(plan, [none, field])
        call run_once(plan)
        if (js + ny > nj) then
            call check(all(v(:, nj + 1) == [(-cell_value(ni + 1 - i, nj), i = is - 1, is + nx)]), "a fold")
        end if
        call halo_grid_destroy(globe)
    end subroutine folded_vector

    subroutine index_lists()
        integer, target :: x(2, 6), y(5)
        integer :: table(2, 2), i
        type(halo_plan) :: plan
        type(halo_field) :: field

        x = reshape([(100 * rank + i, i = 1, 12)], shape(x))
        y = [3 * rank + [3, 1, 2], 0, 0]
        table = reshape([4, 0, 1, 0], [2, 2])
        call halo_plan_create(plan, ctx)
        call halo_plan_add_list(plan, x, field, axes=2)
        call halo_field_add_send(field, table(1, :), right, tag=1)
        call halo_field_add_recv(field, [5_int64, 6_int64], left, tag=1)
        call halo_plan_add_numbered(plan, y, owned=3 * rank + [3, 1, 2], ghosts=[3_int64 * right + 1, 3_int64])
        call run_once(plan)
        call check(all(x(:, 5) == 100 * left + [7, 8] .and. x(:, 6) == 100 * left + [1, 2]), "lists")
        call check(all(y(4:) == [3 * right + 1, 3]), "global numbers")
    end subroutine index_lists

    subroutine variable_face()
        integer, target :: outgoing(2, 3), incoming(2, 3)
        type(halo_plan) :: plan
        type(halo_field) :: send, recv
        integer :: count, i

        outgoing = reshape([(i, i = 1, 6)], [2, 3])
        incoming = 0
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, outgoing, right, field=send)
        call halo_plan_add_recv(plan, incoming, left, field=recv)
        call halo_field_set_count(send, 6_int64)
        call halo_plan_commit(plan)
        call halo_field_set_count(send, 3)
        call halo_plan_exchange(plan)
        call halo_field_count(recv, count)
        call check(count == 3 .and. all(reshape(incoming, [6]) == [1, 2, 3, 0, 0, 0]), "the first 3 of 2 by 3")
        call halo_plan_destroy(plan)
    end subroutine variable_face

    subroutine texts_and_figures()
        real(real64), target :: u(nx + 2, ny + 2)
        character(len=:), allocatable :: text, key
        real(real64) :: here, most
        type(halo_plan) :: plan
        type(halo_field) :: field
        logical :: found
        integer :: i

        u = 0
        call halo_plan_create(plan, ctx)
        call halo_plan_set_name(plan, "tracers   ")
        call halo_plan_add_field(plan, grid, u, width=1, field=field)
        call halo_field_set_name(field, "salt")
        call halo_plan_commit(plan, options="transport=mpi")
        call halo_plan_exchange(plan)
        call halo_plan_describe(plan, text)
        call check(index(text, "tracers") > 0 .and. index(text, "tracers  ") == 0, "a plan's description")
        call halo_plan_stat(plan, HALO_STAT_EXCHANGES, here)
        call halo_plan_stat_summary(plan, HALO_STAT_EXCHANGES, max=most)
        call check(here == 1 .and. most == 1, "a plan's figures")
        call halo_plan_destroy(plan)

        call halo_context_describe(ctx, text)
        call check(len(text) > 0, "a context's description")
        call check(index(halo_library_describe(), halo_library_version()) > 0, "the library's description")
        call check(halo_datatype_size(HALO_TYPE_C128) == 16, "the size of a type")
        found = .false.
        do i = 1, halo_option_count()
            call halo_option_describe(i, key=key, initial=text)
            found = found .or. (key == "transport" .and. text == "auto")
        end do
        call check(found, "the options")
    end subroutine texts_and_figures
end module test_geometry
