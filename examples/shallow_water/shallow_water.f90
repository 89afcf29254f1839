! A mound of water collapses in a closed basin, on a staggered grid. The exchange overlaps the velocity update.
! The output is the same on any number of ranks.
program shallow_water
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    use mpi_f08
    use halo_f08
    use printing, only: print_line
    use scheme, only: advance_h, advance_u, advance_v, wp
    implicit none

    character(len=*), parameter :: usage = "Usage: shallow_water [cells on the first axis [steps]], both 1 or more"
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(halo_plan) :: plan
    real(wp), allocatable :: h(:, :), u(:, :), v(:, :), next_h(:, :), next_u(:, :), next_v(:, :)
    ! Box 0 is the interior, and the others are the rim.
    integer, allocatable :: u_boxes(:, :, :), v_boxes(:, :, :)
    integer :: cells(2), first(2), count(2), last(2), rank, steps, step, b
    real(wp) :: initial_mass

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call answer_flags()
    cells(1) = argument(1, default=200)
    cells(2) = cells(1) - cells(1) / 4
    steps = argument(2, default=1000)

    call halo_context_create(ctx, MPI_COMM_WORLD)
    call halo_grid_create(grid, ctx, cells)
    call halo_grid_block(grid, first=first, count=count)
    last = first + count - 1
    call fill_basin()
    call describe_exchange()
    initial_mass = mass()

    do step = 1, steps
        call halo_plan_start(plan, h, u, v)
        call advance_u(u_boxes(:, :, 0), h, u, v, next_u)
        call advance_v(v_boxes(:, :, 0), h, u, v, next_v)
        call halo_plan_finish(plan, h, u, v)
        do b = 1, ubound(u_boxes, 3)
            call advance_u(u_boxes(:, :, b), h, u, v, next_u)
        end do
        do b = 1, ubound(v_boxes, 3)
            call advance_v(v_boxes(:, :, b), h, u, v, next_v)
        end do
        call advance_h(reshape([first, last], [2, 2]), h, next_u, next_v, next_h)
        call swap(h, next_h)
        call swap(u, next_u)
        call swap(v, next_v)
    end do

    call report(abs(mass() / initial_mass - 1), checksum())
    call halo_plan_destroy(plan)
    call halo_grid_destroy(grid)
    call halo_context_destroy(ctx)
    call MPI_Finalize()

contains

    subroutine fill_basin()
        integer :: i, j
        allocate (h(first(1) - 1:last(1) + 1, first(2) - 1:last(2) + 1), source=1.0_wp)
        allocate (u(first(1) - 1:last(1) + 2, first(2) - 1:last(2) + 1), source=0.0_wp)
        allocate (v(first(1) - 1:last(1) + 1, first(2) - 1:last(2) + 2), source=0.0_wp)
        do concurrent (j = first(2):last(2), i = first(1):last(1))
            h(i, j) = 1 + max(0.0_wp, 1 - sum((([i, j] - cells / 3.0_wp) * 6 / cells(1))**2))**2 / 5
        end do
        next_h = h
        next_u = u
        next_v = v
    end subroutine fill_basin

    ! Blocks that share a face both compute it, with the same bits, so each keeps its own value.
    subroutine describe_exchange()
        type(halo_field) :: field
        call halo_plan_create(plan, ctx)
        call halo_plan_add_field(plan, grid, h, width=1, stencil=HALO_STENCIL_STAR, field=field)
        call set_walls(field, normal_axis=0)
        call halo_plan_add_staggered(plan, grid, u, staggered=[.true., .false.], width=1, field=field)
        call set_walls(field, normal_axis=1)
        call find_boxes(field, u_boxes)
        call halo_plan_add_staggered(plan, grid, v, staggered=[.false., .true.], width=1, field=field)
        call set_walls(field, normal_axis=2)
        call find_boxes(field, v_boxes)
        call halo_plan_commit(plan)
    end subroutine describe_exchange

    ! Free slip: the flow beyond a wall is a mirror image, in which the component through the wall changes sign.
    subroutine set_walls(field, normal_axis)
        type(halo_field), intent(in) :: field
        integer, intent(in) :: normal_axis
        integer :: axis, wall
        do axis = 1, 2
            wall = merge(HALO_WALL_MIRROR_ODD, HALO_WALL_MIRROR, axis == normal_axis)
            call halo_field_set_wall(field, axis, HALO_SIDE_LOW, wall)
            call halo_field_set_wall(field, axis, HALO_SIDE_HIGH, wall)
        end do
    end subroutine set_walls

    subroutine find_boxes(field, boxes)
        type(halo_field), intent(in) :: field
        integer, allocatable, intent(out) :: boxes(:, :, :)
        integer :: corner(2, 0:4), extent(2, 0:4), n
        call halo_field_interior(field, first=corner(:, 0), count=extent(:, 0), lower=first - 1)
        call halo_field_rim(field, nboxes=n, first=corner(:, 1:), count=extent(:, 1:), lower=first - 1)
        allocate (boxes(2, 2, 0:n))
        boxes(:, 1, :) = corner(:, :n)
        boxes(:, 2, :) = corner(:, :n) + extent(:, :n) - 1
    end subroutine find_boxes

    subroutine swap(one, other)
        real(wp), allocatable, intent(inout) :: one(:, :), other(:, :)
        real(wp), allocatable :: spare(:, :)
        call move_alloc(one, spare)
        call move_alloc(other, one)
        call move_alloc(spare, other)
    end subroutine swap

    ! Summed in fixed point, so that the order of the terms does not matter.
    real(wp) function mass()
        real(wp) :: unit
        integer(int64) :: total
        unit = 2.0_wp**(exponent(product(real(cells, wp))) - 60)
        total = sum(nint(h(first(1):last(1), first(2):last(2)) / unit, int64))
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD)
        mass = real(total, wp) * unit
    end function mass

    ! Of every bit of the depth.
    integer(int64) function checksum()
        integer :: i, j
        checksum = 0
        do j = first(2), last(2)
            do i = first(1), last(1)
                checksum = ieor(checksum, ishftc(transfer(h(i, j), checksum), mod(i + 7 * j, 64)))
            end do
        end do
        call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_BXOR, MPI_COMM_WORLD)
    end function checksum

    subroutine report(drift, bits)
        real(wp), intent(in) :: drift
        integer(int64), intent(in) :: bits
        character(len=120) :: line
        write (line, "(i0, a, i0, a, i0, a, es8.2, a, z16.16)") cells(1), " x ", cells(2), " cells, ", steps, &
            " steps: relative change of mass ", drift, ", checksum ", bits
        if (rank == 0) call print_line(line)
        if (.not. drift < 1e-12_wp) error stop "shallow_water: mass was not conserved"
    end subroutine report

    subroutine answer_flags()
        character(len=32) :: text
        integer :: position
        do position = 1, command_argument_count()
            call get_command_argument(position, text)
            select case (text)
            case ("--help", "-h")
                if (rank == 0) call print_line(usage // new_line("a") // "  --help     print this text" // &
                                               new_line("a") // "  --version  print the version")
            case ("--version")
                if (rank == 0) call print_line("shallow_water " // halo_library_version())
            case default
                cycle
            end select
            call MPI_Finalize()
            stop
        end do
    end subroutine answer_flags

    integer function argument(position, default)
        integer, intent(in) :: position, default
        character(len=32) :: text
        integer :: status
        argument = default
        if (command_argument_count() < position) return
        call get_command_argument(position, text)
        read (text, "(i32)", iostat=status) argument
        if (status == 0 .and. argument > 0 .and. command_argument_count() <= 2) return
        if (rank == 0) write (error_unit, "(a)") usage
        call MPI_Finalize()
        stop 2
    end function argument
end program shallow_water
