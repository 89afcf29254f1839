program ring
    use halo_f08, only: halo_context, halo_context_create, halo_context_destroy, &
                        halo_grid, halo_grid_create, halo_grid_destroy, halo_grid_update
    use mpi_f08, only: MPI_COMM_WORLD, MPI_Comm_rank, MPI_Comm_size, MPI_Finalize, MPI_Init
    implicit none(type, external)
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    integer :: rank, ranks, u(0:3)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call halo_context_create(ctx, MPI_COMM_WORLD)
    call halo_grid_create(grid, ctx, cells=[2*ranks], periodic=[.true.], first=[2*rank + 1], count=[2])
    u = [-1, rank, rank, -1]
    call halo_grid_update(grid, u, width=1)
    if (u(0) /= modulo(rank - 1, ranks) .or. u(3) /= modulo(rank + 1, ranks)) error stop "wrong ghosts"
    call halo_grid_destroy(grid)
    call halo_context_destroy(ctx)
    call MPI_Finalize()
end program ring
