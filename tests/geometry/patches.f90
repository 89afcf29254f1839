! Patches, and the settings that models use, from Fortran. It runs on two ranks.
program patches
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness, only: begin_tests, check, ctx, end_tests, rank
    implicit none

    call begin_tests()
    call turned_join()
    call cubes()
    call model_settings()
    call end_tests()

contains

    ! Rank r has patch r + 1, of 2 by 2 cells. The first one's east face is the second one's north face.
    subroutine turned_join()
        real(real64), target :: a(0:3, 0:3, 4)
        real :: b(0:3, 0:3, 4)
        type(halo_grid) :: grid
        type(halo_plan) :: plan
        type(halo_field) :: fields(4)
        character(len=300) :: message
        integer :: i, j, k, number, stat, cells(2)

        call halo_grid_create_patch_blocks(grid, ctx, reshape([2, 2, 2, 2], [2, 2]), patch=[rank + 1], &
                                           first=reshape([1, 1], [2, 1]), count=reshape([2, 2], [2, 1]))
        call halo_grid_add_join(grid, 1, reshape([3, 1, 3, 3], [2, 2]), 2, reshape([1, 3, 3, 3], [2, 2]), [-2, 1])
        call halo_grid_add_join(grid, 1, reshape([2, 1, 2, 3], [2, 2]), 2, reshape([1, 1, 3, 1], [2, 2]), [2, 1], &
                                stat=stat, errmsg=message)
        call check(stat == HALO_ERR_ARGUMENT .and. index(message, "join 2, of patch 1 to patch 2") > 0 .and. &
                   index(message, "(2, 1) to (2, 3)") > 0, "a join's message counts from 1")
        call halo_grid_patch_count(grid, number)
        call halo_grid_patch_cells(grid, 2, cells)
        call check(number == 2 .and. all(cells == 2), "the patches")
        call halo_grid_block_patch(grid, patch=number)
        call check(number == rank + 1, "a block's patch")
        call halo_grid_patch_owner(grid, 2, [2, 2], number)
        call check(number == 1, "the owner of a patch's cell")

        a = 0
        call halo_plan_create(plan, ctx)
        do k = 1, 4
            a(1:2, 1:2, k) = reshape([((1000 * rank + 100 * k + 10 * i + j, i=1, 2), j=1, 2)], [2, 2])
            call halo_plan_add_field(plan, grid, a(:, :, k), width=1, field=fields(k))
        end do
        call halo_plan_set_vector(plan, fields(1:2))
        call halo_plan_set_pair(plan, fields(3:4))
        call halo_field_set_patch_wall(fields(1), 1, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR_VALUE, 100.0_real64)
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan)
        if (rank == 0) call check(all(a(3, 1, :) == [-1212, 1112, 1412, 1312]) .and. a(0, 1, 1) == 89, "the east face")
        if (rank == 1) call check(all(a(2, 3, :) == [222, -122, 422, 322]) .and. a(0, 1, 1) == 0, "the north face")
        call halo_plan_destroy(plan)

        do k = 1, 4
            call halo_grid_add_pattern(grid, fields(k), width=1)
            if (k <= 2) call halo_field_set_component(fields(k), k)
            if (k > 2) call halo_field_set_pair_component(fields(k), k - 2)
        end do
        call halo_field_set_patch_wall(fields(1), 1, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR_VALUE, 100.0_real64)
        b = 0
        b(1:2, 1:2, :) = real(a(1:2, 1:2, :))
        call halo_grid_update(grid, b(:, :, 1), b(:, :, 2), b(:, :, 3), b(:, :, 4), like=fields)
        call check(all(b == a), "an update with patterns does what the plan did")
        call halo_grid_destroy(grid)
    end subroutine turned_join

    subroutine cubes()
        type(halo_grid) :: cube, joined
        integer :: cells(2, 6), first(2, 6), count(2, 6), patch(6), nblocks, last, stat

        cells = 4
        call halo_grid_create_cube(cube, ctx, 4)
        call halo_grid_create_patches(joined, ctx, cells)
        call halo_grid_join_cube(joined)
        call halo_grid_join_cube(cube, stat=stat)
        call check(stat == HALO_ERR_ARGUMENT, "a cube is joined already")
        call halo_grid_preview_patches(cells, 2, rank, nblocks, patch, first, count)
        call halo_grid_block_patch(joined, 3, last)
        call check(nblocks == 3 .and. patch(3) == last .and. last == 3 * rank + 3, "the patches of a preview")
        call check(all(first(:, :3) == 1) .and. all(count(:, :3) == 4), "the blocks of a preview")
        call halo_grid_destroy(cube)
        call halo_grid_destroy(joined)
    end subroutine cubes

    subroutine model_settings()
        real(real64), target :: u(0:3), v(1, 0:3)
        type(halo_grid) :: ring, folded
        type(halo_plan) :: plan
        type(halo_field) :: field

        call halo_grid_create(ring, ctx, [4], periodic=[.true.])
        call halo_grid_create(folded, ctx, [2, 2], periodic=[.true., .false.], ranks=[2, 1])
        call halo_grid_add_fold(folded, 2, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER)
        u = [0, 2 * rank + 1, 2 * rank + 2, 0]
        v(1, :) = [0, 1 + rank, 5, 0]
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, ring, u, width=1, field=field)
        call halo_field_set_antiperiodic(field, 1)
        call halo_plan_add_staggered(plan, folded, v, [HALO_POINTS_HIGH, HALO_POINTS_HIGH], lo=[0, 1], field=field)
        call halo_field_set_component(field, 2)
        call halo_field_set_zero_pivots(field)
        call halo_plan_commit(plan)
        call halo_plan_exchange(plan)
        call check(all(u == merge([-4, 1, 2, 3], [2, 3, 4, -1], rank == 0)), "an antiperiodic axis")
        call check(all(v(1, 2:) == [0, -1 - rank]), "corner points at a fold")
        call halo_plan_destroy(plan)
        call halo_grid_destroy(ring)
        call halo_grid_destroy(folded)
    end subroutine model_settings
end program patches
