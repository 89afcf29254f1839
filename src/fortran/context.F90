!> Contexts, and memory that the ranks of a node can share.
module halo_f08_context
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_ptr, c_ptr, c_size_t
    use halo_f08_arguments, only: given_or, integer_of, to_c_string
    use halo_f08_c_library, only: c_context_describe, c_context_destroy, c_memory_alloc, c_memory_free
    use halo_f08_c_shim, only: shim_context_create
    use halo_f08_constants, only: HALO_MEMORY_AUTO, HALO_OK
    use halo_f08_outcome, only: from_c_string, refuse, refused, settle
    use halo_f08_types, only: halo_context
#if HALO_FORTRAN_MPI_F08
    use mpi_f08, only: MPI_Comm
#endif
    implicit none
    private
    public :: halo_context_create, halo_context_destroy, halo_context_describe, halo_memory_alloc, halo_memory_free

    !> Creates a context over the ranks of `comm`, a `type(MPI_Comm)` or an integer. *Collective.*
    !! `options` is `"key=value,key=value"`.
    interface halo_context_create
        module procedure create_from_integer
#if HALO_FORTRAN_MPI_F08
        module procedure create_from_type
#endif
    end interface halo_context_create

contains

    subroutine create_from_integer(ctx, comm, options, stat, errmsg)
        type(halo_context), intent(out) :: ctx
        integer, intent(in) :: comm
        character(len=*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        character(len=:), allocatable :: string
        call to_c_string(options, string)
        call settle("halo_context_create", shim_context_create(comm, string, ctx%handle), stat, errmsg)
    end subroutine create_from_integer

#if HALO_FORTRAN_MPI_F08
    subroutine create_from_type(ctx, comm, options, stat, errmsg)
        type(halo_context), intent(out) :: ctx
        type(MPI_Comm), intent(in) :: comm
        character(len=*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call create_from_integer(ctx, comm%MPI_VAL, options, stat, errmsg)
    end subroutine create_from_type
#endif

    !> Destroys a context. *Collective.* Its grids and plans stay valid.
    subroutine halo_context_destroy(ctx, stat, errmsg)
        type(halo_context), intent(inout) :: ctx
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: status
        status = c_context_destroy(ctx%handle)
        if (status == HALO_OK) ctx%handle = c_null_ptr
        call settle("halo_context_destroy", status, stat, errmsg)
    end subroutine halo_context_destroy

    !> This rank's node, cores and GPU, and what its MPI can do, as text for people.
    subroutine halo_context_describe(ctx, text, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        character(len=:), allocatable, intent(out) :: text
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: address
        address = c_null_ptr
        call settle("halo_context_describe", c_context_describe(ctx%handle, address), stat, errmsg)
        call from_c_string(address, text)
    end subroutine halo_context_describe

    !> Allocates host memory that the ranks of a node can map or, with `memory=HALO_MEMORY_DEVICE`, memory on the
    !! current GPU. `c_f_pointer` makes an array of `data`.
    subroutine halo_memory_alloc(ctx, bytes, data, memory, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        class(*), intent(in) :: bytes
        type(c_ptr), intent(out) :: data
        integer, intent(in), optional :: memory
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: amount
        integer(c_int) :: status
        data = c_null_ptr
        status = HALO_OK
        amount = integer_of("bytes", bytes)
        if (amount < 0) call refuse("`bytes` is negative: a product of default integers may have overflowed")
        if (.not. refused()) then
            status = c_memory_alloc(ctx%handle, int(amount, c_size_t), given_or(memory, HALO_MEMORY_AUTO), data)
        end if
        call settle("halo_memory_alloc", status, stat, errmsg)
    end subroutine halo_memory_alloc

    !> Frees memory from halo_memory_alloc() on the same context.
    subroutine halo_memory_free(ctx, data, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        type(c_ptr), intent(in) :: data
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call settle("halo_memory_free", c_memory_free(ctx%handle, data), stat, errmsg)
    end subroutine halo_memory_free
end module halo_f08_context
