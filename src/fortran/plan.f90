!> Plans: the calls that take no array.
module halo_f08_plan
    use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t, c_null_char, c_null_ptr, c_ptr
    use halo_f08_arguments, only: int_of, store, store_flag, store_real, to_c_string
    use halo_f08_c_library, only: c_plan_commit, c_plan_describe, c_plan_fail, c_plan_field_count, &
        c_plan_set_name, c_plan_set_reverse, c_plan_set_vector, c_plan_stat, c_plan_stat_summary, c_plan_test
    use halo_f08_c_shim, only: shim_plan_create, shim_plan_destroy, shim_plan_field
    use halo_f08_outcome, only: enter, from_c_string, settle
    use halo_f08_types, only: halo_context, halo_field, halo_plan
    implicit none
    private
    public :: halo_plan_create, halo_plan_set_name, halo_plan_set_vector, halo_plan_set_reverse, halo_plan_fail
    public :: halo_plan_commit, halo_plan_describe, halo_plan_field_count, halo_plan_field, halo_plan_test
    public :: halo_plan_stat, halo_plan_stat_summary, halo_plan_destroy

contains

    !> Creates an empty plan, which inherits the context's options.
    subroutine halo_plan_create(plan, ctx, stat, errmsg)
        type(halo_plan), intent(out) :: plan
        type(halo_context), intent(in) :: ctx
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_create", shim_plan_create(plan, ctx%handle), stat, errmsg)
    end subroutine halo_plan_create

    !> Names a plan, for messages, statistics and traces.
    subroutine halo_plan_set_name(plan, name, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        character(len=*), intent(in) :: name
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_set_name", c_plan_set_name(plan%handle, trim(name) // c_null_char), stat, errmsg)
    end subroutine halo_plan_set_name

    !> Declares fields to be the components of a vector, which change sign across a fold. `components(a)` points
    !! along axis `a`; `halo_field()` stands for none.
    subroutine halo_plan_set_vector(plan, components, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        type(halo_field), intent(in) :: components(:)
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: handles(size(components))
        call enter()
        handles = components%handle
        call settle("halo_plan_set_vector", c_plan_set_vector(plan%handle, size(handles), handles), stat, errmsg)
    end subroutine halo_plan_set_vector

    !> Reverses the plan: ghosts are combined into their owners by `op`, a `HALO_OP_*`.
    subroutine halo_plan_set_reverse(plan, op, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(in) :: op
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_set_reverse", c_plan_set_reverse(plan%handle, int_of("op", op)), stat, errmsg)
    end subroutine halo_plan_set_reverse

    !> Makes the commit of a building plan fail on every rank, with `reason`. The call itself fails too, so give `stat`.
    subroutine halo_plan_fail(plan, reason, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        character(len=*), intent(in) :: reason
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_fail", c_plan_fail(plan%handle, trim(reason) // c_null_char), stat, errmsg)
    end subroutine halo_plan_fail

    !> Matches the ranks' descriptions, picks the routes and builds the kernels. *Collective.*
    subroutine halo_plan_commit(plan, options, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        character(len=*), intent(in), optional :: options
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        character(len=:), allocatable :: string
        call enter()
        call to_c_string(options, string)
        call settle("halo_plan_commit", c_plan_commit(plan%handle, string), stat, errmsg)
    end subroutine halo_plan_commit

    !> A committed plan's peers, bytes, routes and the reasons for them, as text for people.
    subroutine halo_plan_describe(plan, text, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        character(len=:), allocatable, intent(out) :: text
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: address
        call enter()
        address = c_null_ptr
        call settle("halo_plan_describe", c_plan_describe(plan%handle, address), stat, errmsg)
        call from_c_string(address, text)
    end subroutine halo_plan_describe

    !> The number of fields, faces and lists that were added.
    subroutine halo_plan_field_count(plan, count, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(inout) :: count
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: n, status
        call enter()
        n = 0
        status = c_plan_field_count(plan%handle, n)
        call store("count", int(n, c_int64_t), count)
        call settle("halo_plan_field_count", status, stat, errmsg)
    end subroutine halo_plan_field_count

    !> The handle of the field, face or list that was added as number `index`, from 1.
    subroutine halo_plan_field(plan, index, field, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(in) :: index
        type(halo_field), intent(out) :: field
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_field", shim_plan_field(plan, int_of("index", index) - 1, field), stat, errmsg)
    end subroutine halo_plan_field

    !> Makes progress. `done` says that finish, which is still due, would not wait for a peer.
    subroutine halo_plan_test(plan, done, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(inout) :: done
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: flag, status
        call enter()
        flag = 0
        status = c_plan_test(plan%handle, flag)
        call store_flag("done", flag, done)
        call settle("halo_plan_test", status, stat, errmsg)
    end subroutine halo_plan_test

    !> One `figure`, a `HALO_STAT_*`, of a committed plan on this rank.
    subroutine halo_plan_stat(plan, figure, value, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(in) :: figure
        class(*), intent(inout) :: value
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        real(c_double) :: number
        integer(c_int) :: status
        call enter()
        number = 0
        status = c_plan_stat(plan%handle, int_of("figure", figure), number)
        call store_real("value", number, value)
        call settle("halo_plan_stat", status, stat, errmsg)
    end subroutine halo_plan_stat

    !> One `figure` of a committed plan over all ranks. *Collective.*
    subroutine halo_plan_stat_summary(plan, figure, min, mean, max, stat, errmsg)
        type(halo_plan), intent(in) :: plan
        class(*), intent(in) :: figure
        class(*), intent(inout), optional :: min, mean, max
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        real(c_double) :: values(3)
        integer(c_int) :: status
        call enter()
        values = 0
        status = c_plan_stat_summary(plan%handle, int_of("figure", figure), values(1), values(2), values(3))
        if (present(min)) call store_real("min", values(1), min)
        if (present(mean)) call store_real("mean", values(2), mean)
        if (present(max)) call store_real("max", values(3), max)
        call settle("halo_plan_stat_summary", status, stat, errmsg)
    end subroutine halo_plan_stat_summary

    !> Destroys a plan that is not started, with its fields.
    subroutine halo_plan_destroy(plan, stat, errmsg)
        type(halo_plan), intent(inout) :: plan
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_plan_destroy", shim_plan_destroy(plan), stat, errmsg)
    end subroutine halo_plan_destroy
end module halo_f08_plan
