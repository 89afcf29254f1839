! A mound of water collapses in an ocean with continents, and its waves cross the fold of a tripolar grid.
! The output is the same on any number of ranks.
program shallow_water
    use, intrinsic :: iso_fortran_env, only: int64
    use mpi_f08
    use halo_f08
    use drawing, only: draw, require_picture
    use flags, only: read_flags, settings
    use printing, only: print_line
    use scheme, only: advance_depth, advance_velocity, wp
    use world, only: first_depth, is_sea
    implicit none

    type(settings) :: chosen
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(halo_field) :: h_like, u_like, v_like
    real(wp), allocatable :: h(:, :), u(:, :), v(:, :)
    logical, allocatable :: sea(:, :)
    integer :: cells(2), box(2, 2), rank, step
    real(wp) :: initial_mass

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    chosen = read_flags(speaks=rank == 0)
    if (chosen%picture /= "") call require_picture(chosen%picture)
    cells(1) = chosen%cells + mod(chosen%cells, 2)
    cells(2) = cells(1) - cells(1) / 4

    call halo_context_create(ctx, MPI_COMM_WORLD)
    call describe_grid()
    call fill_ocean()
    call halo_grid_update(grid, sea, h, like=h_like, name="start")
    call halo_grid_sum(grid, h, initial_mass, like=h_like)

    do step = 1, chosen%steps
        if (chosen%check) call halo_grid_check_ghosts(grid, h, like=h_like)
        call advance_velocity(box, sea, h, u, v)
        if (chosen%omit /= "velocity") call halo_grid_update(grid, u, v, like=[u_like, v_like], name="velocity")

        if (chosen%check) call halo_grid_check_ghosts(grid, u, v, like=[u_like, v_like])
        call advance_depth(box, u, v, h)
        if (chosen%omit /= "depth") call halo_grid_update(grid, h, like=h_like, name="depth")
    end do

    if (chosen%picture /= "") call draw_surface()
    call report()
    call halo_grid_destroy(grid)
    call halo_context_destroy(ctx)
    call MPI_Finalize()

contains

    ! The top edge is folded about a corner. Each v on it has a twin, which gets the owner's value, negated.
    subroutine describe_grid()
        integer :: count(2)
        call halo_grid_create(grid, ctx, cells, periodic=[.true., .false.])
        call halo_grid_add_fold(grid, 2, HALO_SIDE_HIGH, 1, HALO_PIVOT_CORNER)
        call halo_grid_block(grid, first=box(:, 1), count=count)
        box(:, 2) = box(:, 1) + count - 1

        call halo_grid_add_pattern(grid, h_like, width=1)
        call halo_grid_add_pattern(grid, u_like, points=[HALO_POINTS_HIGH, HALO_POINTS_CENTER], width=1)
        call halo_grid_add_pattern(grid, v_like, points=[HALO_POINTS_CENTER, HALO_POINTS_HIGH], width=1)
        call halo_field_set_component(u_like, 1)
        call halo_field_set_component(v_like, 2)
        call halo_field_set_shared(v_like, HALO_SHARED_OWNER)
        call halo_field_set_name(h_like, "h")
        call halo_field_set_name(u_like, "u")
        call halo_field_set_name(v_like, "v")
    end subroutine describe_grid

    ! No update writes the ghosts beyond the southern edge, so they stay land.
    subroutine fill_ocean()
        integer :: i, j
        allocate (h(box(1, 1) - 1:box(1, 2) + 1, box(2, 1) - 1:box(2, 2) + 1), source=0.0_wp)
        allocate (u, v, source=h)
        allocate (sea(lbound(h, 1):ubound(h, 1), lbound(h, 2):ubound(h, 2)), source=.false.)
        do j = box(2, 1), box(2, 2)
            do i = box(1, 1), box(1, 2)
                sea(i, j) = is_sea([i, j], cells(1))
                h(i, j) = first_depth([i, j], cells(1))
            end do
        end do
    end subroutine fill_ocean

    subroutine draw_surface()
        real(wp), allocatable :: whole(:, :)
        if (rank == 0) allocate (whole(cells(1), cells(2)))
        call halo_grid_gather(grid, h, whole, like=h_like)
        if (rank == 0) call draw(chosen%picture, whole)
    end subroutine draw_surface

    subroutine report()
        real(wp) :: mass, drift
        integer(int64) :: bits(3)
        character(len=160) :: lines(2)
        call halo_grid_sum(grid, h, mass, like=h_like)
        call halo_grid_checksum(grid, h, bits(1), like=h_like)
        call halo_grid_checksum(grid, u, bits(2), like=u_like)
        call halo_grid_checksum(grid, v, bits(3), like=v_like)
        drift = abs(mass / initial_mass - 1)
        write (lines(1), "(i0, a, i0, a, i0, a, es8.2, a, z16.16)") cells(1), " x ", cells(2), " cells, ", &
            chosen%steps, " steps: relative change of mass ", drift, ", checksum ", bits(1)
        write (lines(2), "(a, z16.16, a, z16.16)") "checksums of the velocity: u ", bits(2), ", v ", bits(3)
        if (rank == 0) call print_line(trim(lines(1)) // new_line("a") // lines(2))
        ! The others must not end the job before rank 0 has printed.
        call MPI_Barrier(MPI_COMM_WORLD)
        if (.not. drift < 1e-12_wp) error stop "shallow_water: mass was not conserved"
    end subroutine report
end program shallow_water
