! A mistake on one rank leaves no other rank waiting, and a collective call names it on all.
module test_errors
    use, intrinsic :: iso_fortran_env, only: compiler_version, int64, real64
    use halo_f08
    use harness
    implicit none
    private
    public :: run_errors

    character(len=400) :: errmsg
    integer :: stat

contains

    subroutine run_errors()
        real(real64) :: levels(nx + 2, ny + 2, 2)
        integer :: mistake
        do mistake = 1, 13
            call bad_description(mistake)
        end do
        do mistake = 1, 7
            call bad_grid(mistake)
        end do
        call bad_update()
        levels = 0
        call update_assumed_levels(levels)
        call stat_and_errmsg()
        call null_handles()
        call expressions()
        call counting()
        call counting_on_other_ranks()
    end subroutine run_errors

    subroutine expect(words)
        character(len=*), intent(in) :: words
        call check_failure(stat, errmsg, HALO_ERR_ARGUMENT, words)
    end subroutine expect

    subroutine bad_description(mistake)
        integer, intent(in) :: mistake
        real(real64), target :: u(nx + 2, ny + 2)
        real(real64), allocatable, target :: never(:, :)
        type(halo_plan) :: plan
        type(halo_field) :: field
        character(len=:), allocatable :: words

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u, width=1, field=field)
        select case (merge(mistake, 0, rank == nranks - 1))
        case (1)
            call halo_plan_add_field(plan, grid, u, width=[1, 1, 1], stat=stat, errmsg=errmsg)
        case (2)
            call halo_plan_add_field(plan, grid, u, width=1.0, stat=stat, errmsg=errmsg)
        case (3)
            call halo_plan_add_field(plan, grid, u, stat=stat, errmsg=errmsg)
        case (4)
            call halo_plan_add_field(plan, grid, u, width=1, axes=[1, 3], stat=stat, errmsg=errmsg)
        case (5)
            call halo_plan_add_field(plan, grid, never, width=1, stat=stat, errmsg=errmsg)
        case (6)
            call halo_plan_add_field(plan, grid, u(:, 1), width=1, stat=stat, errmsg=errmsg)
        case (7)
            call halo_plan_add_field(plan, grid, u, width=2_int64**32 + 1, stat=stat, errmsg=errmsg)
        case (8)
            call halo_field_set_wall(field, 2, HALO_SIDE_LOW, HALO_WALL_CONSTANT, 0.1, stat=stat, errmsg=errmsg)
        case (9)
            call halo_field_set_depth(field, lo=[1], stat=stat, errmsg=errmsg)
        case (10)
            call send_assumed_size(plan, u)
        case (11)
            call halo_plan_fail(plan, "the mesh is torn", stat, errmsg)
        case (12)
            call halo_plan_add_send(plan, u(:, 2), rank, field=field)
            call halo_field_set_count(field, 1.5, stat, errmsg)
        case (13)
            call add_assumed_levels(plan, u)
        case default
        end select
        words = cause(mistake)
        if (rank == nranks - 1) call expect(words)
        errmsg = ""
        call halo_plan_commit(plan, stat=stat, errmsg=errmsg)
        call expect(words)
        call halo_plan_destroy(plan)
    end subroutine bad_description

    function cause(mistake)
        integer, intent(in) :: mistake
        character(len=:), allocatable :: cause
        character(len=*), parameter :: causes(*) = [character(len=40) :: "`width` has 3 elements, but needs 2", &
            "`width` must be of type integer", "give either `width`", "beyond the array's rank", "not allocated", &
            "has rank 1, but needs 2", "4294967297", "type and kind of the field", "`lo` has 1 elements", &
            "assumed size", "the mesh is torn", "`count` must be of type integer", "assumed size"]
        cause = trim(causes(mistake))
    end function cause

    subroutine send_assumed_size(plan, face)
        type(halo_plan), intent(in) :: plan
        real(real64), intent(inout) :: face(*)
        call halo_plan_add_send(plan, face, rank, stat=stat, errmsg=errmsg)
    end subroutine send_assumed_size

    ! The grid's axes are right, so only the last extent shows that the number of levels is not known.
    subroutine add_assumed_levels(plan, levels)
        type(halo_plan), intent(in) :: plan
        real(real64), intent(inout), target :: levels(nx + 2, ny + 2, *)
        call halo_plan_add_field(plan, grid, levels, width=1, stat=stat, errmsg=errmsg)
    end subroutine add_assumed_levels

    ! Every rank gets the reason of rank 0.
    subroutine bad_grid(mistake)
        integer, intent(in) :: mistake
        character(len=*), parameter :: causes(*) = [character(len=40) :: "`periodic` has 1 elements, but needs 2", &
            "`cells` must be of type integer", "`ranks` has 1 elements", "the namelist is missing", &
            "give both `first` and `count`", "`count` has 1 elements", "`first` and `count` each need a row"]
        type(halo_grid) :: never
        integer :: table(2, 2)

        table = 1
        select case (merge(mistake, 0, rank == 0))
        case (1)
            call halo_grid_create(never, ctx, [8, 8], periodic=[.true.], stat=stat, errmsg=errmsg)
        case (2)
            call halo_grid_create(never, ctx, [8.0, 8.0], stat=stat, errmsg=errmsg)
        case (3)
            call halo_grid_create_ordered(never, ctx, [8, 8], HALO_ORDER_FORTRAN, ranks=[0], stat=stat, errmsg=errmsg)
        case (4)
            call halo_collective_fail("the namelist is missing")
            call halo_grid_create(never, ctx, [8, 8], stat=stat, errmsg=errmsg)
        case (5)
            call halo_grid_create(never, ctx, [8, 8], first=[1, 1], stat=stat, errmsg=errmsg)
        case (6)
            call halo_grid_create(never, ctx, [8, 8], first=[1, 1], count=[8], stat=stat, errmsg=errmsg)
        case (7)
            call halo_grid_create_blocks(never, ctx, [8, 8], table, table(:, :1), stat=stat, errmsg=errmsg)
        case default
            if (mistake <= 4) call halo_grid_create(never, ctx, [8, 8], stat=stat, errmsg=errmsg)
            if (mistake > 4) call halo_grid_create(never, ctx, [8, 8], first=[1, 1], count=[0, 0], &
                                                   stat=stat, errmsg=errmsg)
        end select
        call expect(trim(causes(mistake)))
        if (nranks > 1) call expect("on rank 0: ")
    end subroutine bad_grid

    subroutine bad_update()
        real(real64), allocatable :: u(:, :)
        allocate (u, source=before(3))
        call halo_grid_update(grid, width=3, stat=stat, errmsg=errmsg)
        call expect("the array is absent")
        call halo_grid_update(grid, u, width=3, axes=[1, merge(1, 2, rank == 0)], stat=stat, errmsg=errmsg)
        call expect("`axes` holds 1 twice")
        call halo_grid_update(grid, u, width=3)
        call check(all(u == after(3)), "an update after one that failed")

        ! The combination is known now, so the other ranks go straight into the exchange.
        call halo_grid_update(grid, u(merge(2, 1, rank == 0):, :), width=3, stat=stat, errmsg=errmsg)
        if (rank == 0) call expect("but needs")
        if (rank == 1) call expect("failed on rank 0")
        if (rank == 0) call halo_grid_update(grid, u, width=3, stream=0.5, stat=stat, errmsg=errmsg)
        if (rank /= 0) call halo_grid_update(grid, u, width=3, stat=stat, errmsg=errmsg)
        if (rank == 0) call expect("`stream` must be")
        if (rank == 1) call expect("failed on rank 0")

        ! Other compilers pass nothing for an array that is not allocated, and that is another combination.
        if (index(compiler_version(), "GCC") == 0) return
        if (rank == 0) deallocate (u)
        call halo_grid_update(grid, u, width=3, stat=stat, errmsg=errmsg)
        if (rank == 0) call expect("not allocated")
        if (rank == 1) call expect("failed on rank 0")
        u = before(3)
        call halo_grid_update(grid, u, width=3)
        call check(all(u == after(3)), "an update after one rank had no array")
    end subroutine bad_update

    subroutine update_assumed_levels(levels)
        real(real64), intent(inout) :: levels(nx + 2, ny + 2, *)
        call halo_grid_update(grid, levels, width=1, stat=stat, errmsg=errmsg)
        call expect("assumed size")
    end subroutine update_assumed_levels

    subroutine stat_and_errmsg()
        type(halo_plan) :: plan
        character(len=20) :: short(2)
        integer :: first(2), wrong(3)

        errmsg = "as it was"
        call halo_plan_create(plan, ctx, stat=stat, errmsg=errmsg)
        call check(stat == HALO_OK .and. errmsg == "as it was", "success leaves errmsg alone")
        short = "next door"
        call halo_plan_start(plan, stat=stat, errmsg=short(1))
        call check(stat == HALO_ERR_STATE .and. short(1)(:16) == "halo_plan_start:", "a short errmsg")
        call check(short(2) == "next door", "nothing is written beyond errmsg")
        call check(index(halo_last_error(), short(1)) == 1, "halo_last_error")
        call check(halo_status_name(stat) == "HALO_ERR_STATE", "halo_status_name")
        call halo_plan_commit(plan, options="tranport=mpi", stat=stat, errmsg=errmsg)
        call expect("transport")
        call halo_plan_destroy(plan)
        call halo_grid_block(grid, 1, first, wrong, stat, errmsg)
        call expect("`count` has 3 elements, but needs 2")
        call halo_grid_preview([2_int64**40, 1_int64], 2, 1, first, wrong(:2), stat=stat, errmsg=errmsg)
        call expect("549755813889, which does not fit in 32 bits")
        call halo_grid_block(grid, 2, first, stat=stat, errmsg=errmsg)
        call expect("there is no block 2: this rank has 1, numbered from 1")
    end subroutine stat_and_errmsg

    ! A compiler that cannot pass these must not make halo crash, or take them for absent.
    subroutine expressions()
        real(real64), target :: u(nx + 2, ny + 2)
        type(halo_plan) :: plan
        u = before(1)
        call halo_plan_create(plan, ctx)
        call halo_plan_add_send(plan, u(:, 1), nranks - 1 - rank, tag=rank + 1)
        call halo_plan_add_field(plan, grid, u, width=min(nranks, 1), stat=stat, errmsg=errmsg)
        if (stat /= HALO_OK) call expect("assign it to a variable")
        call halo_plan_add_field(plan, grid, u, lo=1, hi=min(rank, 0), stat=stat, errmsg=errmsg)
        call check(stat == HALO_ERR_ARGUMENT, "an expression that is zero is not absent")
        call halo_plan_destroy(plan)
    end subroutine expressions

    subroutine counting()
        real(real64), target :: u(nx + 2, ny + 2, 2)
        type(halo_plan) :: plan
        type(halo_field) :: field, list

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u, width=1, field=field)
        call halo_field_set_name(field, "axis 0")
        call halo_field_set_wall(field, 1, HALO_SIDE_LOW, HALO_WALL_MIRROR, stat=stat, errmsg=errmsg)
        call expect('field 1 ("axis 0"): axis 1 is periodic')
        call check(halo_error_count_from(0) == 0, "calls from C still count from 0")
        call halo_field_add_direction(field, [1, 0], [0], stat, errmsg)
        call expect("`components` holds 0, not 1 or more")
        call halo_field_set_wall(field, 2_int64**32 + 2, HALO_SIDE_LOW, HALO_WALL_MIRROR, stat=stat, errmsg=errmsg)
        call expect("`axis` must be an integer that fits")
        call halo_plan_add_list(plan, u(1, 1, :), list)
        call halo_field_add_send(list, [1, 3], rank, stat=stat, errmsg=errmsg)
        call expect("field 2: `indices` holds 3 at position 2, but the array has 2 entries")
        call halo_plan_add_numbered(plan, u(1, 1, :), [0], [-1], stat=stat, errmsg=errmsg)
        call expect("field 3: `ghosts` holds -1 at position 1, not 0 or more")
        call halo_plan_destroy(plan)
    end subroutine counting

    subroutine counting_on_other_ranks()
        real(real64), target :: u(nx + 2, ny + 2)
        type(halo_plan) :: plan
        type(halo_grid) :: never

        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, u(:, merge(2, 1, rank == 0):), width=1, stat=stat)
        call halo_plan_commit(plan, stat=stat, errmsg=errmsg)
        call expect("field 1: block 1: the view has extent")
        call expect("on axis 2, but needs")
        call halo_plan_destroy(plan)
        if (nranks /= 2) return
        call halo_grid_create(never, ctx, [8, 8], first=[1, 1 + 3 * rank], count=[8, 4], stat=stat, errmsg=errmsg)
        call check_failure(stat, errmsg, HALO_ERR_MISMATCH, "block 1 of rank 1 overlap at cell (1, 4)")
    end subroutine counting_on_other_ranks

    subroutine null_handles()
        type(halo_context) :: no_context
        type(halo_grid) :: no_grid
        type(halo_plan) :: plan
        type(halo_field) :: no_field
        real(real64) :: u(3, 3)

        call halo_plan_create(plan, ctx)
        call halo_plan_destroy(plan)
        call halo_plan_destroy(plan)
        call halo_grid_destroy(no_grid)
        call halo_context_destroy(no_context)
        call halo_plan_add_field(plan, grid, u, width=1, stat=stat, errmsg=errmsg)
        call expect("was destroyed")
        call halo_plan_exchange(plan, u, stat=stat, errmsg=errmsg)
        call expect("was destroyed")
        call halo_grid_update(no_grid, u, width=1, stat=stat, errmsg=errmsg)
        call expect("the grid was not created")
        call halo_field_rebind(no_field, u, stat=stat, errmsg=errmsg)
        call expect("the field was not set")
    end subroutine null_handles
end module test_errors
