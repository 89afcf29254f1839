!> The sweep. Its arrays need the `target` attribute, since halo reads and writes them in calls that do not name them.
module halo_f08_sweep
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    use, intrinsic :: iso_fortran_env, only: int32
    use halo_f08_arguments, only: given_or, int_of, integer_of
    use halo_f08_c_library, only: c_error_count_from, c_field_await, c_field_ready, c_plan_begin, c_plan_set_sweep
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
        call on_layers(.true., field, block, first, count, lower, stat, errmsg)
    end subroutine halo_field_ready

    !> Fills the ghosts in `count` layers from `first`. The arguments are as in halo_field_ready().
    subroutine halo_field_await(field, block, first, count, lower, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block
        class(*), intent(in) :: first
        class(*), intent(in), optional :: count, lower
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call on_layers(.false., field, block, first, count, lower, stat, errmsg)
    end subroutine halo_field_await

    ! Entering and settling a call cost ten times what C takes for a layer with nothing to move. So a call with
    ! ordinary integers and no `stat` does neither, unless it fails.
    subroutine on_layers(is_ready, field, block, first, count, lower, stat, errmsg)
        logical, value :: is_ready
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block, count, lower
        class(*), intent(in) :: first
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: which, from, layers, lowest
        integer(c_int) :: status, counted_from
        logical :: ordinary

        ordinary = .true.
        call read_ordinary(block, which, ordinary)
        call read_ordinary(first, from, ordinary)
        call read_ordinary(count, layers, ordinary)
        call read_ordinary(lower, lowest, ordinary)
        status = HALO_OK
        if (.not. ordinary) then
            call enter()
            which = given_or("block", block, 1)
            from = integer_of("first", first)
            lowest = given_or("lower", lower, 1)
            if (present(count)) layers = integer_of("count", count)
            if (.not. refused()) status = call_c()
        else
            counted_from = c_error_count_from(1_c_int)
            status = call_c()
            counted_from = c_error_count_from(counted_from)
            if (status == HALO_OK .and. .not. present(stat)) return
        end if
        call settle(merge("halo_field_ready", "halo_field_await", is_ready), status, stat, errmsg)
    contains
        integer(c_int) function call_c()
            if (is_ready) then
                call_c = c_field_ready(field%handle, int(which - 1, c_int), from - lowest, layers)
            else
                call_c = c_field_await(field%handle, int(which - 1, c_int), from - lowest, layers)
            end if
        end function call_c
    end subroutine on_layers

    ! An absent number is 1.
    subroutine read_ordinary(given, number, ordinary)
        class(*), intent(in), optional :: given
        integer(c_int64_t), intent(out) :: number
        logical, intent(inout) :: ordinary
        number = 1
        if (.not. present(given)) return
        select type (given)
        type is (integer(int32))
            number = given
        class default
            ordinary = .false.
        end select
    end subroutine read_ordinary
end module halo_f08_sweep
