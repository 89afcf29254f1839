! A program that uses mpi_f08, and has names of its own that a library called halo might have taken.
module ocean
    implicit none
    public

    integer, parameter :: halo_max = 2

    type :: halo_type
        integer :: width = halo_max
    end type halo_type

contains

    subroutine halo_exchange(grid, halo, t)
        use halo_f08, only: halo_grid, halo_grid_update
        type(halo_grid), intent(in) :: grid
        type(halo_type), intent(in) :: halo
        real, intent(inout) :: t(:)
        call halo_grid_update(grid, t, width=halo%width)
    end subroutine halo_exchange
end module ocean

program own_names
    use mpi_f08
    use halo_f08
    use ocean
    implicit none
    type(halo_type) :: halo
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(MPI_Comm) :: half
    real :: t(1 - halo_max:3 + halo_max)
    integer :: rank, nranks, i
    ! The module's private names are free too.
    integer :: halo_start, settle, refuse, store

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), 0, half)
    call MPI_Comm_rank(half, rank)
    call MPI_Comm_size(half, nranks)
    call halo_context_create(ctx, half)
    call halo_grid_create(grid, ctx, cells=[3 * nranks], periodic=[.true.], first=[3 * rank + 1], count=[3])
    halo_start = 3 * rank
    t = -1
    t(1:3) = halo_start + [0, 1, 2]
    call halo_exchange(grid, halo, t)
    settle = lbound(t, 1)
    refuse = ubound(t, 1)
    store = count(t /= [(modulo(halo_start + i - 1, 3 * nranks), i = settle, refuse)])
    if (store > 0) error stop "wrong ghosts"
    call MPI_Comm_free(half)
    call MPI_Finalize()
    call halo_grid_destroy(grid)
    call halo_context_destroy(ctx)
end program own_names
