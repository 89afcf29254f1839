! Device memory, as hipfort programs hold it. On the simulated GPU the host faults if it touches any of it.
program device
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int, c_intptr_t, c_loc, c_ptr, c_size_t, c_double
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness
    implicit none

    ! tests/sim/gpu.h.
    interface
        subroutine test_gpu_require() bind(C)
        end subroutine test_gpu_require
        type(c_ptr) function test_gpu_alloc(kind, bytes) bind(C)
            import :: c_int, c_ptr, c_size_t
            integer(c_int), value :: kind
            integer(c_size_t), value :: bytes
        end function test_gpu_alloc
        subroutine test_gpu_copy(to, from, bytes, stream) bind(C)
            import :: c_ptr, c_size_t
            type(c_ptr), value :: to, from, stream
            integer(c_size_t), value :: bytes
        end subroutine test_gpu_copy
        subroutine test_gpu_upload(to, from, bytes, stream) bind(C)
            import :: c_ptr, c_size_t
            type(c_ptr), value :: to, from, stream
            integer(c_size_t), value :: bytes
        end subroutine test_gpu_upload
        subroutine test_gpu_download(to, from, bytes, stream) bind(C)
            import :: c_ptr, c_size_t
            type(c_ptr), value :: to, from, stream
            integer(c_size_t), value :: bytes
        end subroutine test_gpu_download
        type(c_ptr) function test_gpu_stream_create() bind(C)
            import :: c_ptr
        end function test_gpu_stream_create
        subroutine test_gpu_delay(stream, seconds) bind(C)
            import :: c_double, c_ptr
            type(c_ptr), value :: stream
            real(c_double), value :: seconds
        end subroutine test_gpu_delay
    end interface

    type, bind(C) :: cell
        real(c_double) :: energy, rho, speed
    end type cell

    real(real64), allocatable, target :: host(:, :, :)
    real(real64), pointer :: q(:, :, :)
    type(cell), pointer :: cells(:, :)
    type(c_ptr) :: address, staged, stream
    integer(c_size_t) :: bytes
    type(halo_view) :: view
    type(halo_plan) :: plan

    call test_gpu_require()
    call begin_tests()
    allocate (host(3, nx + 2, ny + 2))
    bytes = 8 * size(host)
    address = test_gpu_alloc(0, bytes)
    call halo_memory_alloc(ctx, bytes, staged, memory=HALO_MEMORY_DEVICE)
    stream = test_gpu_stream_create()
    call c_f_pointer(address, q, shape(host))
    call c_f_pointer(address, cells, [nx + 2, ny + 2])

    view = halo_view_slice(halo_view_dense(address, HALO_TYPE_F64, shape(host)), 1, 1, 2, step=2)
    call halo_plan_create(plan, ctx)
    call halo_plan_add_field(plan, grid, view, width=1, axes=[2, 3])
    call halo_plan_commit(plan)
    call fill_slowly()
    call halo_plan_exchange(plan, stream=stream)
    call expect([.true., .false., .true.], "a c_ptr with a type and a shape")
    call halo_plan_destroy(plan)

    call halo_plan_create(plan, ctx)
    call halo_plan_add_field(plan, grid, q(1, :, :), width=1)
    call halo_plan_commit(plan)
    call fill_slowly()
    call halo_plan_start(plan, q(2, :, :), stream=transfer(stream, 0_c_intptr_t))
    call halo_plan_finish(plan, q(2, :, :), stream=transfer(stream, 0_c_intptr_t))
    call expect([.false., .true., .false.], "a slice of a pointer, on a stream given as an integer")
    call fill_slowly()
    call halo_plan_exchange(plan, cells(:, :)%speed, stream=stream)
    call expect([.false., .false., .true.], "a component")
    call halo_plan_destroy(plan)

    call fill_slowly()
    call halo_grid_update(grid, cells, width=1, stream=stream)
    call expect([.true., .true., .true.], "an update of records")
    call fill_slowly()
    call halo_grid_update(grid, q(2:1:-1, :, :), width=1, axes=[2, 3], memory=HALO_MEMORY_DEVICE, stream=stream)
    call expect([.true., .true., .false.], "an update of a reversed slice")

    call halo_memory_free(ctx, staged)
    call end_tests()

contains

    ! The values arrive late, so an exchange on any other stream would miss them.
    subroutine fill_slowly()
        host = 0
        call test_gpu_upload(address, c_loc(host), bytes, stream)
        host = spread(before(1), 1, 3)
        call test_gpu_upload(staged, c_loc(host), bytes, stream)
        call test_gpu_delay(stream, 0.02_c_double)
        call test_gpu_copy(address, staged, bytes, stream)
    end subroutine fill_slowly

    subroutine expect(exchanged, what)
        logical, intent(in) :: exchanged(3)
        character(len=*), intent(in) :: what
        integer :: k
        call test_gpu_download(c_loc(host), address, bytes, stream)
        do k = 1, 3
            call check(all(host(k, :, :) == merge(after(1), before(1), exchanged(k))), what)
        end do
    end subroutine expect
end program device
