!> The sweep. Its arrays need the `target` attribute, since halo reads and writes them in calls that do not name them.
module halo_f08_sweep
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    use halo_f08_arguments, only: given_or, int_of, integer_of
    use halo_f08_c_library, only: c_field_await, c_field_ready, c_plan_begin, c_plan_set_sweep
    use halo_f08_constants, only: HALO_OK
    use halo_f08_outcome, only: enter, refused, settle
    use halo_f08_types, only: halo_field, halo_plan
    implicit none
    private
    public :: halo_plan_set_sweep, halo_plan_begin, halo_field_ready, halo_field_await

contains

    !> Lets a building plan sweep along `axis`. The grid's axes come first, and then the further ones.
    subroutine halo_plan_set_sweep(plan, axis, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(in) :: axis
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_set_sweep", c_plan_set_sweep(plan%handle, int_of("axis", axis) - 1), stat, errmsg)
    end subroutine halo_plan_set_sweep

    !> Starts an exchange whose cells are not yet written.
    subroutine halo_plan_begin(plan, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_begin", c_plan_begin(plan%handle), stat, errmsg)
    end subroutine halo_plan_begin

    !> Says that `count` layers from `first` have been written, and packs them. `first` indexes the array, whose lower
    !! bound on the sweep's axis is `lower`. `block`, `count` and `lower` are 1 unless given.
    subroutine halo_field_ready(field, block, first, count, lower, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block
        class(*), intent(in) :: first
        class(*), intent(in), optional :: count, lower
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: from, layers
        integer(c_int) :: which, status
        call read_layers(block, first, count, lower, which, from, layers)
        status = HALO_OK
        if (.not. refused()) status = c_field_ready(field%handle, which, from, layers)
        call settle("halo_field_ready", status, stat, errmsg)
    end subroutine halo_field_ready

    !> Fills the ghosts in `count` layers from `first`. The arguments are as in halo_field_ready().
    subroutine halo_field_await(field, block, first, count, lower, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block
        class(*), intent(in) :: first
        class(*), intent(in), optional :: count, lower
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: from, layers
        integer(c_int) :: which, status
        call read_layers(block, first, count, lower, which, from, layers)
        status = HALO_OK
        if (.not. refused()) status = c_field_await(field%handle, which, from, layers)
        call settle("halo_field_await", status, stat, errmsg)
    end subroutine halo_field_await

    subroutine read_layers(block, first, count, lower, which, from, layers)
        class(*), intent(in), optional :: block, count, lower
        class(*), intent(in) :: first
        integer(c_int), intent(out) :: which
        integer(c_int64_t), intent(out) :: from, layers
        call enter()
        which = given_or("block", block, 1) - 1
        from = integer_of("first", first) - given_or("lower", lower, 1)
        layers = 1
        if (present(count)) layers = integer_of("count", count)
    end subroutine read_layers
end module halo_f08_sweep
