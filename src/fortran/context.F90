!> Contexts, and memory that the ranks of a node can share.
module halo_f08_context
    use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_ptr, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use halo_f08_arguments, only: given_or, integer_of, to_c_string
    use halo_f08_c_library, only: c_context_describe, c_context_destroy, c_memory_alloc, c_memory_free
    use halo_f08_c_shim, only: shim_context_create
    use halo_f08_constants, only: HALO_MEMORY_AUTO, HALO_OK
    use halo_f08_outcome, only: enter, from_c_string, refuse, refused, settle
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
        module procedure create_from_integer, create_from_wide_integer
#if HALO_FORTRAN_MPI_F08
        module procedure create_from_type
#endif
    end interface halo_context_create

contains

    subroutine create_from_integer(ctx, comm, options, stat, errmsg)
        type(halo_context), intent(out) :: ctx
        integer(int32), intent(in) :: comm
        character(len=*), intent(in), optional :: options
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        character(len=:), allocatable :: string
        call enter()
        call to_c_string(options, string)
        call settle("halo_context_create", shim_context_create(comm, string, ctx%handle), stat, errmsg)
    end subroutine create_from_integer

    subroutine create_from_wide_integer(ctx, comm, options, stat, errmsg)
        type(halo_context), intent(out) :: ctx
        integer(int64), intent(in) :: comm
        character(len=*), intent(in), optional :: options
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call create_from_integer(ctx, int(comm, int32), options, stat, errmsg)
    end subroutine create_from_wide_integer

#if HALO_FORTRAN_MPI_F08
    subroutine create_from_type(ctx, comm, options, stat, errmsg)
        type(halo_context), intent(out) :: ctx
        type(MPI_Comm), intent(in) :: comm
        character(len=*), intent(in), optional :: options
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call create_from_integer(ctx, int(comm%MPI_VAL, int32), options, stat, errmsg)
    end subroutine create_from_type
#endif

    !> Destroys a context. *Collective.* Its grids and plans stay valid.
    subroutine halo_context_destroy(ctx, stat, errmsg)
        type(halo_context), intent(inout) :: ctx
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int) :: status
        call enter()
        status = c_context_destroy(ctx%handle)
        if (status == HALO_OK) ctx%handle = c_null_ptr
        call settle("halo_context_destroy", status, stat, errmsg)
    end subroutine halo_context_destroy

    !> This rank's node, cores and GPU, and what its MPI can do, as text for people.
    subroutine halo_context_describe(ctx, text, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        character(len=:), allocatable, intent(out) :: text
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        type(c_ptr) :: address
        call enter()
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
        class(*), intent(in), optional :: memory
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        integer(c_int64_t) :: amount
        integer(c_int) :: kind, status
        call enter()
        data = c_null_ptr
        kind = given_or("memory", memory, HALO_MEMORY_AUTO)
        status = HALO_OK
        amount = integer_of("bytes", bytes)
        if (amount < 0) call refuse("`bytes` is negative: a product of default integers may have overflowed")
        if (.not. refused()) status = c_memory_alloc(ctx%handle, int(amount, c_size_t), kind, data)
        call settle("halo_memory_alloc", status, stat, errmsg)
    end subroutine halo_memory_alloc

    !> Frees memory from halo_memory_alloc() on the same context.
    subroutine halo_memory_free(ctx, data, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        type(c_ptr), intent(in) :: data
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_memory_free", c_memory_free(ctx%handle, data), stat, errmsg)
    end subroutine halo_memory_free
end module halo_f08_context
