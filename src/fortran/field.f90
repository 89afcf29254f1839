!> Describing a field of a building plan. A call that fails here makes commit fail on every rank.
module halo_f08_field
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_loc, c_null_char, c_null_ptr, c_ptr
    use halo_f08_arguments, only: given_or, index_for_c, int_of, integer_of
    use halo_f08_axes, only: read_small_axes
    use halo_f08_c_library, only: c_field_add_direction, c_field_add_recv, c_field_add_send, &
        c_field_set_count, c_field_set_depth, c_field_set_hole, c_field_set_hole_record, c_field_set_name, &
        c_field_set_antiperiodic, c_field_set_component, c_field_set_zero_pivots, &
        c_field_set_shared, c_field_set_wall, c_field_set_wall_record
    use halo_f08_c_shim, only: shim_field_axes, shim_field_fail_commit
    use halo_f08_constants, only: HALO_MAX_DIMS, HALO_OK, HALO_TYPE_I64, HALO_WALL_CONSTANT
    use halo_f08_element, only: element, element_for, wall_value
    use halo_f08_integers, only: read_list
    use halo_f08_outcome, only: enter, refuse, refused, settle
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: halo_field_set_name, halo_field_set_depth, halo_field_add_direction, halo_field_set_wall
    public :: halo_field_set_wall_record, halo_field_set_hole_record, halo_field_set_component
    public :: halo_field_set_antiperiodic, halo_field_set_zero_pivots
    public :: halo_field_set_hole, halo_field_set_shared, halo_field_set_count, halo_field_add_send, halo_field_add_recv

contains

    !> Names any field, face or list, for messages.
    subroutine halo_field_set_name(field, name, stat, errmsg)
        type(halo_field), intent(in) :: field
        character(len=*), intent(in) :: name
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_name", c_field_set_name(field%handle, trim(name) // c_null_char), stat, errmsg)
    end subroutine halo_field_set_name

    !> Fills only the layers nearest the block: `width` on every side or, for each axis, `lo` below and `hi` above.
    !! `hi` is `lo` unless given.
    subroutine halo_field_set_depth(field, width, lo, hi, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in), optional :: width
        type(*), intent(in), optional :: lo(:), hi(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: below(HALO_MAX_DIMS), above(HALO_MAX_DIMS), status
        integer :: ndim

        call enter()
        ndim = shim_field_axes(field)
        if ((present(width) .eqv. present(lo)) .or. (present(width) .and. present(hi))) then
            call refuse("give either `width`, or `lo` and perhaps `hi`")
        end if
        below = 0
        if (present(width)) call read_small_axes("width", spread(integer_of("width", width), 1, ndim), ndim, below)
        if (present(lo)) call read_small_axes("lo", lo, ndim, below)
        above = below
        if (present(hi)) call read_small_axes("hi", hi, ndim, above)
        status = shim_field_fail_commit(field)
        if (.not. refused()) status = c_field_set_depth(field%handle, below, above)
        call settle("halo_field_set_depth", status, stat, errmsg)
    end subroutine halo_field_set_depth

    !> Fills the ghosts in one `direction`, of -1, 0 or 1 for each axis; the first such call replaces the stencil.
    !! `components` picks positions, from 1, on the array's first axis that is not the grid's.
    subroutine halo_field_add_direction(field, direction, components, stat, errmsg)
        type(halo_field), intent(in) :: field
        type(*), intent(in) :: direction(:)
        type(*), intent(in), optional :: components(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t), allocatable :: positions(:)
        integer(c_int), allocatable, target :: picked(:)
        integer(c_int) :: signs(HALO_MAX_DIMS), npicked, status
        type(c_ptr) :: address

        call enter()
        call read_small_axes("direction", direction, shim_field_axes(field), signs)
        npicked = 0
        address = c_null_ptr
        if (present(components)) then
            call read_list("components", components, positions)
            ! One more, because an empty array has no address, and to C none means all components.
            allocate (picked, source=[index_for_c(positions), 0_c_int])
            npicked = size(components)
            address = c_loc(picked)
        end if
        status = shim_field_fail_commit(field)
        if (.not. refused()) status = c_field_add_direction(field%handle, signs, npicked, address)
        call settle("halo_field_add_direction", status, stat, errmsg)
    end subroutine halo_field_add_direction

    !> Says what the ghosts beyond one `side` of the grid's `axis` receive: `wall` is a `HALO_WALL_*`.
    !! `HALO_WALL_CONSTANT` and `HALO_WALL_MIRROR_VALUE` need a `value` of the field's type and kind.
    subroutine halo_field_set_wall(field, axis, side, wall, value, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis, side, wall
        class(*), intent(in), optional :: value
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_wall", set_wall(field, axis, side, int_of("wall", wall), value), stat, errmsg)
    end subroutine halo_field_set_wall

    !> The same as halo_field_set_wall() with `HALO_WALL_CONSTANT`, which takes records too.
    subroutine halo_field_set_wall_record(field, axis, side, record, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis, side, record
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_wall_record", set_wall(field, axis, side, HALO_WALL_CONSTANT, record), stat, errmsg)
    end subroutine halo_field_set_wall_record

    integer(c_int) function set_wall(field, axis, side, wall, value) result(status)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis, side
        integer(c_int), intent(in) :: wall
        class(*), intent(in), optional :: value
        type(element) :: constant
        integer(c_int) :: c_axis, c_side

        c_axis = int_of("axis", axis) - 1
        c_side = int_of("side", side)
        constant = wall_value(field, wall, value)
        if (refused()) then
            status = shim_field_fail_commit(field)
        else if (constant%record_bytes > 0 .and. wall == HALO_WALL_CONSTANT) then
            status = c_field_set_wall_record(field%handle, c_axis, c_side, constant%record_bytes, constant%bits)
        else
            status = c_field_set_wall(field%handle, c_axis, c_side, wall, constant%bits)
        end if
    end function set_wall

    !> Gives the ghosts that lie over a hole a `value` of the field's type and kind.
    subroutine halo_field_set_hole(field, value, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: value
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_hole", set_hole(field, value), stat, errmsg)
    end subroutine halo_field_set_hole

    !> The same as halo_field_set_hole(), which takes records too.
    subroutine halo_field_set_hole_record(field, record, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: record
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_hole_record", set_hole(field, record), stat, errmsg)
    end subroutine halo_field_set_hole_record

    integer(c_int) function set_hole(field, value) result(status)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: value
        type(element) :: constant

        constant = element_for(field, value)
        if (refused()) then
            status = shim_field_fail_commit(field)
        else if (constant%record_bytes > 0) then
            status = c_field_set_hole_record(field%handle, constant%record_bytes, constant%bits)
        else
            status = c_field_set_hole(field%handle, constant%bits)
        end if
    end function set_hole

    !> Says what happens to the points that blocks share: `shared` is a `HALO_SHARED_*`, the same on every rank.
    subroutine halo_field_set_shared(field, shared, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: shared
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_shared", c_field_set_shared(field%handle, int_of("shared", shared)), stat, errmsg)
    end subroutine halo_field_set_shared

    !> Declares the field to be the component along `axis` of a vector, which changes sign where that axis is reversed.
    subroutine halo_field_set_component(field, axis, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_component", c_field_set_component(field%handle, int_of("axis", axis) - 1), stat, &
                    errmsg)
    end subroutine halo_field_set_component

    !> Makes the field change sign each time that it wraps round the periodic `axis`, on every rank alike.
    subroutine halo_field_set_antiperiodic(field, axis, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: axis
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_antiperiodic", c_field_set_antiperiodic(field%handle, int_of("axis", axis) - 1), &
                    stat, errmsg)
    end subroutine halo_field_set_antiperiodic

    !> Sets to zero the points that a fold or a join lays on themselves, and their ghosts, on every rank alike.
    subroutine halo_field_set_zero_pivots(field, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_zero_pivots", c_field_set_zero_pivots(field%handle), stat, errmsg)
    end subroutine halo_field_set_zero_pivots

    !> Sends only the first `count` elements of a contiguous face from now on. The first such call needs a building
    !! plan, and later ones an idle plan.
    subroutine halo_field_set_count(field, count, stat, errmsg)
        type(halo_field), intent(in) :: field
        class(*), intent(in) :: count
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: elements
        integer(c_int) :: status
        call enter()
        elements = integer_of("count", count)
        status = shim_field_fail_commit(field)
        ! An idle plan takes this call too, though it has no commit to fail.
        if (refused()) status = HALO_OK
        if (.not. refused()) status = c_field_set_count(field%handle, elements)
        call settle("halo_field_set_count", status, stat, errmsg)
    end subroutine halo_field_set_count

    !> Sends the entries `indices`, counted from 1, of a field from halo_plan_add_list() to `peer`. `tag` is 0 unless
    !! given.
    subroutine halo_field_add_send(field, indices, peer, tag, stat, errmsg)
        type(halo_field), intent(in) :: field
        type(*), intent(in) :: indices(:)
        class(*), intent(in) :: peer
        class(*), intent(in), optional :: tag
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_add_send", add_entries(c_field_add_send, field, indices, peer, tag), stat, errmsg)
    end subroutine halo_field_add_send

    !> Receives the entries `indices` from `peer`: see halo_field_add_send().
    subroutine halo_field_add_recv(field, indices, peer, tag, stat, errmsg)
        type(halo_field), intent(in) :: field
        type(*), intent(in) :: indices(:)
        class(*), intent(in) :: peer
        class(*), intent(in), optional :: tag
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_add_recv", add_entries(c_field_add_recv, field, indices, peer, tag), stat, errmsg)
    end subroutine halo_field_add_recv

    integer(c_int) function add_entries(add, field, indices, peer, tag) result(status)
        procedure(c_field_add_send) :: add
        type(halo_field), intent(in) :: field
        type(*), intent(in) :: indices(:)
        class(*), intent(in) :: peer
        class(*), intent(in), optional :: tag
        integer(c_int64_t), allocatable :: entries(:)

        call read_list("indices", indices, entries)
        entries = entries - 1
        status = shim_field_fail_commit(field)
        if (refused()) return
        status = add(field%handle, int_of("peer", peer), given_or("tag", tag, 0), HALO_TYPE_I64, &
                     size(entries, kind=c_int64_t), entries)
    end function add_entries
end module halo_f08_field
