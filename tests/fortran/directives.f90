! Arrays inside OpenACC's and OpenMP's regions of device addresses. Without offloading, the device is the host.
program directives
    use, intrinsic :: iso_fortran_env, only: real64
    use halo_f08
    use harness
    implicit none

    call begin_tests()
    call exchange_in_regions()
    call end_tests()

contains

    subroutine exchange_in_regions()
        real(real64) :: t(0:nx + 1, 0:ny + 1), u(0:nx + 1, 0:ny + 1)
        type(halo_plan) :: plan

        t = before(1)
        u = before(1)
        call halo_plan_create(plan, ctx)

        !$acc data copy(t)
        !$acc host_data use_device(t)
        call halo_plan_add_field(plan, grid, t, width=1)
        !$acc end host_data
        call halo_plan_commit(plan)
        !$acc host_data use_device(t)
        call halo_plan_start(plan, t)
        !$acc end host_data
        !$acc host_data use_device(t)
        call halo_plan_finish(plan, t)
        !$acc end host_data
        !$acc end data
        call check(all(t == after(1)), "host_data")

        !$omp target data map(tofrom: u)
        !$omp target data use_device_addr(u)
        call halo_plan_exchange(plan, u)
        !$omp end target data
        !$omp end target data
        call check(all(u == after(1)), "use_device_addr")

        call halo_plan_destroy(plan)
    end subroutine exchange_in_regions
end program directives
