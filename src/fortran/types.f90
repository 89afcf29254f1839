!> Handles and views. A handle is null until it is created and after it is destroyed; assignment copies the handle,
!! not the object. Its `handle` is the C library's, for programs that mix the two languages.
module halo_f08_types
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int8_t, c_int64_t, c_null_ptr, c_ptr
    implicit none
    private
    public :: halo_context, halo_grid, halo_plan, halo_field, halo_request, halo_stale, halo_update, halo_view

    !> A group of ranks, its options and its resources.
    type, bind(C) :: halo_context
        type(c_ptr) :: handle = c_null_ptr
    end type halo_context

    !> A box of cells, split into blocks among the ranks.
    type, bind(C) :: halo_grid
        type(c_ptr) :: handle = c_null_ptr
    end type halo_grid

    !> An exchange, described once and run many times.
    type, bind(C) :: halo_plan
        type(c_ptr) :: handle = c_null_ptr
        type(c_ptr), private :: bindings = c_null_ptr
    end type halo_plan

    !> One array, face or list of a plan. It lives as long as the plan.
    type, bind(C) :: halo_field
        type(c_ptr) :: handle = c_null_ptr
        type(c_ptr), private :: binding = c_null_ptr
    end type halo_field

    !> A call in flight. It is null before the call and once it is complete.
    type, bind(C) :: halo_request
        type(c_ptr) :: handle = c_null_ptr
    end type halo_request

    !> An update in flight. It is null before its begin and after its end.
    type, bind(C) :: halo_update
        type(c_ptr) :: handle = c_null_ptr
    end type halo_update

    !> A strided array, described by its address. A variable of this type can stand wherever a call takes an array,
    !! and a list of them gives a field one array for each block.
    type, bind(C) :: halo_view
        character(kind=c_char), private :: mark(4) = ["h", "a", "l", "o"]
        integer(c_int8_t), private :: bytes(163) = 0_c_int8_t
    end type halo_view

    !> What halo_grid_check_ghosts() found: see ::halo_stale. All but the count and the two ranks count from 1.
    type, bind(C) :: halo_stale
        integer(c_int64_t) :: count = 0
        integer(c_int) :: array = 0, rank = 0, block = 0, patch = 0, owner = 0, owner_patch = 0
        integer(c_int64_t) :: index(8) = 0, owner_index(8) = 0
    end type halo_stale
end module halo_f08_types
