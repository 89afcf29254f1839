! An array lives on the GPU, and a CUDA or HIP kernel moves it one cell diagonally at each step.
! All that concerns MPI and halo is in this file.
program fortran_device
    use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_int, c_loc, c_ptr, c_size_t, c_sizeof
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi_f08
    use halo_f08
    use printing, only: print_line
    implicit none

    ! gpu.h. A hipfort program has hipMalloc, hipMemcpy and hipFree in place of most of these.
    interface
        subroutine gpu_select(rank) bind(C)
            import :: c_int
            integer(c_int), value :: rank
        end subroutine gpu_select
        type(c_ptr) function gpu_alloc(bytes) bind(C)
            import :: c_ptr, c_size_t
            integer(c_size_t), value :: bytes
        end function gpu_alloc
        subroutine gpu_free(data) bind(C)
            import :: c_ptr
            type(c_ptr), value :: data
        end subroutine gpu_free
        subroutine gpu_upload(to, from, bytes) bind(C)
            import :: c_ptr, c_size_t
            type(c_ptr), value :: to, from
            integer(c_size_t), value :: bytes
        end subroutine gpu_upload
        subroutine gpu_download(to, from, bytes) bind(C)
            import :: c_ptr, c_size_t
            type(c_ptr), value :: to, from
            integer(c_size_t), value :: bytes
        end subroutine gpu_download
        subroutine gpu_shift(to, from, nx, ny) bind(C)
            import :: c_int, c_ptr
            type(c_ptr), value :: to, from
            integer(c_int), value :: nx, ny
        end subroutine gpu_shift
    end interface

    integer, parameter :: cells(2) = [48, 32], steps = 20
    real(c_double), pointer :: u(:, :, :) ! two time levels, on the device
    real(c_double), allocatable, target :: host(:, :)
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(halo_plan) :: plan
    type(c_ptr) :: memory
    integer(c_size_t) :: bytes
    integer :: first(2), n(2), rank, step, now

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (command_argument_count() > 0) call answer_flag()
    call gpu_select(rank)
    call halo_context_create(ctx, MPI_COMM_WORLD)
    call halo_grid_create(grid, ctx, cells, periodic=[.true., .true.])
    call halo_grid_block(grid, first=first, count=n)

    allocate (host(0:n(1) + 1, 0:n(2) + 1), source=0.0_c_double)
    host(1:n(1), 1:n(2)) = pattern(0)
    bytes = c_sizeof(host(0, 0)) * size(host)
    memory = gpu_alloc(2 * bytes)
    call c_f_pointer(memory, u, [n + 2, 2])
    now = 1
    call gpu_upload(c_loc(u(1, 1, now)), c_loc(host), bytes)

    call halo_plan_create(plan, ctx)
    call halo_plan_add_field(plan, grid, u(:, :, now), width=1)
    call halo_plan_commit(plan)
    do step = 1, steps
        call halo_plan_exchange(plan, u(:, :, now))
        call gpu_shift(c_loc(u(1, 1, 3 - now)), c_loc(u(1, 1, now)), n(1), n(2))
        now = 3 - now
    end do

    call gpu_download(c_loc(host), c_loc(u(1, 1, now)), bytes)
    if (any(host(1:n(1), 1:n(2)) /= pattern(steps))) error stop "fortran_device: the pattern did not arrive"
    block
        character(len=64) :: line
        write (line, "(a, i0, a, i0, a)") "rank ", rank, ": the pattern moved ", steps, " cells"
        call print_line(line)
    end block
    call halo_plan_destroy(plan)
    call halo_grid_destroy(grid)
    call halo_context_destroy(ctx)
    call gpu_free(memory)
    call MPI_Finalize()

contains

    subroutine answer_flag()
        character(len=*), parameter :: usage = "Usage: fortran_device [--help] [--version]"
        character(len=32) :: flag
        call get_command_argument(1, flag)
        call MPI_Finalize()
        select case (flag)
        case ("--help", "-h")
            if (rank == 0) call print_line(usage)
        case ("--version")
            if (rank == 0) call print_line("fortran_device " // halo_library_version())
        case default
            if (rank == 0) write (error_unit, "(a)") usage
            stop 2
        end select
        stop
    end subroutine answer_flag

    ! This rank's cells, after so many steps.
    function pattern(moved)
        integer, intent(in) :: moved
        real(c_double) :: pattern(n(1), n(2))
        integer :: i, j
        do concurrent (j = 1:n(2), i = 1:n(1))
            pattern(i, j) = sum(modulo(first + [i, j] - moved, cells) * [1, cells(1)])
        end do
    end function pattern
end program fortran_device
