!> Questions about a field.
module halo_f08_field_query
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t
    use halo_f08_arguments, only: given_or, has_size, store
    use halo_f08_axes, only: read_axes, store_axes
    use halo_f08_c_library, only: c_field_count, c_field_interior, c_field_rim
    use halo_f08_c_shim, only: shim_field_axes
    use halo_f08_constants, only: HALO_MAX_DIMS, HALO_OK
    use halo_f08_integers, only: store_table
    use halo_f08_outcome, only: enter, refuse, refused, settle
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: halo_field_interior, halo_field_rim, halo_field_count

contains

    !> The part of a block that reads no ghost: what the program may compute while the plan is in flight.
    !! `first` indexes the array, whose lower bounds on the grid's axes are `lower`, or 1. `block` is 1 unless given.
    subroutine halo_field_interior(field, block, first, count, lower, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block
        type(*), intent(inout) :: first(:), count(:)
        type(*), intent(in), optional :: lower(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: firsts(HALO_MAX_DIMS), counts(HALO_MAX_DIMS), origin(HALO_MAX_DIMS)
        integer(c_int) :: status
        integer :: ndim

        call enter()
        ndim = shim_field_axes(field)
        origin = 1
        if (present(lower)) call read_axes("lower", lower, ndim, origin)
        status = HALO_OK
        if (.not. refused()) then
            status = c_field_interior(field%handle, given_or("block", block, 1) - 1, firsts, counts)
            if (status == HALO_OK) call store_axes("first", firsts(:ndim) + origin(:ndim), first)
            if (status == HALO_OK) call store_axes("count", counts(:ndim), count)
        end if
        call settle("halo_field_interior", status, stat, errmsg)
    end subroutine halo_field_interior

    !> The rest of the block, as `nboxes` disjoint boxes `first(:, b)` and `count(:, b)`, which need room for two
    !! boxes for each axis. `block` and `lower` are as in halo_field_interior().
    subroutine halo_field_rim(field, block, nboxes, first, count, lower, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: block
        class(*), intent(inout) :: nboxes
        type(*), contiguous, intent(inout) :: first(:, :), count(:, :)
        type(*), intent(in), optional :: lower(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: firsts(2 * HALO_MAX_DIMS**2), counts(2 * HALO_MAX_DIMS**2), origin(HALO_MAX_DIMS)
        integer(c_int) :: n, status
        integer :: ndim

        call enter()
        ndim = shim_field_axes(field)
        origin = 1
        if (present(lower)) call read_axes("lower", lower, ndim, origin)
        call check_room("first", size(first, 1), size(first, 2), ndim)
        call check_room("count", size(count, 1), size(count, 2), ndim)
        n = 0
        status = HALO_OK
        if (.not. refused()) status = c_field_rim(field%handle, given_or("block", block, 1) - 1, n, firsts, counts)
        call store("nboxes", int(n, c_int64_t), nboxes)
        if (n > 0) then
            call store_table("first", reshape(firsts, [ndim, n]) + spread(origin(:ndim), 2, n), first)
            call store_table("count", reshape(counts, [ndim, n]), count)
        end if
        call settle("halo_field_rim", status, stat, errmsg)
    end subroutine halo_field_rim

    subroutine check_room(name, rows, columns, ndim)
        character(len=*), intent(in) :: name
        integer, intent(in) :: rows, columns, ndim
        if (.not. has_size(name // "(:, 1)", rows, ndim)) return
        if (columns < 2 * ndim) call refuse("`" // name // "` needs two columns for each axis of the grid")
    end subroutine check_room

    !> For a face of an idle plan: the elements that it sends, or that it received in the last exchange.
    subroutine halo_field_count(field, count, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(inout) :: count
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: elements
        integer(c_int) :: status
        call enter()
        status = c_field_count(field%handle, elements)
        if (status == HALO_OK) call store("count", elements, count)
        call settle("halo_field_count", status, stat, errmsg)
    end subroutine halo_field_count
end module halo_f08_field_query
