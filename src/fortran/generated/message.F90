! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> One-off messages and collectives on arrays and sections, or a `type(halo_view)`, in array element order.
!!
!! `comm`, `datatype`, `op` and `status` are those of `mpi_f08`, or integers. `count` is in the array's elements, or in
!! items of `datatype` if that is given; without it the whole array counts. `stream` is a `type(c_ptr)` or an integer.
!! See `halo/message.h` for the rules.
!!
!! A nonblocking call uses its arrays in place until its request is complete, so they need the attribute `asynchronous`
!! or `target`. They are `intent(inout)`, so that the compiler refuses what would be a temporary.
module halo_f08_message
    use, intrinsic :: iso_c_binding, only: c_char
    use halo_f08_types, only: halo_context, halo_request
    implicit none
    public
    private :: c_char, halo_context, halo_request

    interface
        !> As `MPI_Send`.
        subroutine halo_message_send(ctx, array, peer, tag, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_send")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in) :: array
            type(*), intent(in) :: peer, tag, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_send

        !> As `MPI_Isend`.
        subroutine halo_message_isend(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_isend")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target :: array
            type(*), intent(in) :: peer, tag, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_isend

        !> As `MPI_Recv`.
        subroutine halo_message_recv(ctx, array, peer, tag, comm, status, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_recv")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout) :: array
            type(*), intent(in) :: peer, tag, comm
            type(*), dimension(..), intent(inout), optional :: status
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_recv

        !> As `MPI_Irecv`.
        subroutine halo_message_irecv(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_irecv")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target :: array
            type(*), intent(in) :: peer, tag, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_irecv

        !> As `MPI_Bcast`. *Collective.*
        subroutine halo_message_bcast(ctx, array, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_bcast")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout) :: array
            type(*), intent(in) :: root, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_bcast

        !> As `MPI_Ibcast`.
        subroutine halo_message_ibcast(ctx, array, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_ibcast")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target :: array
            type(*), intent(in) :: root, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) array
#endif
        end subroutine halo_message_ibcast

        !> As `MPI_Reduce`. *Collective.* The root leaves out `send` to work in place.
        subroutine halo_message_reduce(ctx, send, recv, op, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_reduce")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in), optional :: send
            type(*), dimension(..), intent(inout), optional :: recv
            type(*), intent(in) :: op, root, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_reduce

        !> As `MPI_Ireduce`. The root leaves out `send` to work in place.
        subroutine halo_message_ireduce(ctx, send, recv, op, root, comm, request, count, datatype, stream, stat, &
            errmsg) bind(C, name="halo_f08_message_ireduce")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in) :: op, root, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_ireduce

        !> As `MPI_Allreduce`. *Collective.* Leave out `send` to work in place.
        subroutine halo_message_allreduce(ctx, send, recv, op, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_allreduce")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in), optional :: send
            type(*), dimension(..), intent(inout), optional :: recv
            type(*), intent(in) :: op, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_allreduce

        !> As `MPI_Iallreduce`. Leave out `send` to work in place.
        subroutine halo_message_iallreduce(ctx, send, recv, op, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_iallreduce")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in) :: op, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_iallreduce

        !> As `MPI_Gather`. *Collective.* The root leaves out `send` to work in place.
        subroutine halo_message_gather(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_gather")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in), optional :: send
            type(*), dimension(..), intent(inout), optional :: recv
            type(*), intent(in) :: root, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_gather

        !> As `MPI_Igather`. The root leaves out `send` to work in place.
        subroutine halo_message_igather(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_igather")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in) :: root, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_igather

        !> As `MPI_Scatter`. *Collective.* The root leaves out `recv` to work in place.
        subroutine halo_message_scatter(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_scatter")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in), optional :: send
            type(*), dimension(..), intent(inout), optional :: recv
            type(*), intent(in) :: root, comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_scatter

        !> As `MPI_Iscatter`. The root leaves out `recv` to work in place.
        subroutine halo_message_iscatter(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_iscatter")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in) :: root, comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_iscatter

        !> As `MPI_Alltoall`. *Collective.* Leave out `send` to work in place.
        subroutine halo_message_alltoall(ctx, send, recv, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_alltoall")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in), optional :: send
            type(*), dimension(..), intent(inout), optional :: recv
            type(*), intent(in) :: comm
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_alltoall

        !> As `MPI_Ialltoall`. Leave out `send` to work in place.
        subroutine halo_message_ialltoall(ctx, send, recv, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_ialltoall")
            import :: c_char, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target, optional :: send, recv
            type(*), intent(in) :: comm
            type(halo_request), intent(out) :: request
            type(*), dimension(..), intent(in), optional :: count
            type(*), intent(in), optional :: datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_ialltoall

        !> As `MPI_Sendrecv`.
        subroutine halo_message_sendrecv(ctx, send, to, send_tag, recv, from, recv_tag, comm, status, send_count, &
            send_datatype, recv_count, recv_datatype, stream, stat, errmsg) bind(C, name="halo_f08_message_sendrecv")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(in) :: send
            type(*), intent(in) :: to, send_tag
            type(*), dimension(..), intent(inout) :: recv
            type(*), intent(in) :: from, recv_tag, comm
            type(*), dimension(..), intent(inout), optional :: status
            type(*), dimension(..), intent(in), optional :: send_count
            type(*), intent(in), optional :: send_datatype
            type(*), dimension(..), intent(in), optional :: recv_count
            type(*), intent(in), optional :: recv_datatype
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) send, (d) recv
#endif
        end subroutine halo_message_sendrecv

        !> Makes progress, and sets the logical `done` to whether the request is complete. It is then null.
        subroutine halo_request_test(request, done, status, stat, errmsg) bind(C, name="halo_f08_request_test")
            import :: c_char, halo_request
            type(halo_request), intent(inout) :: request
            type(*), dimension(..), intent(inout) :: done
            type(*), dimension(..), intent(inout), optional :: status, stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine halo_request_test

        !> Waits until a request is complete.
        subroutine halo_request_wait(request, status, stat, errmsg) bind(C, name="halo_f08_request_wait")
            import :: c_char, halo_request
            type(halo_request), intent(inout) :: request
            type(*), dimension(..), intent(inout), optional :: status, stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine halo_request_wait

        !> Completes all the requests, even if some fail, and reports the first failure.
        subroutine halo_request_wait_all(requests, statuses, stat, errmsg) bind(C, name="halo_f08_request_wait_all")
            import :: c_char, halo_request
            type(halo_request), intent(inout) :: requests(:)
            type(*), dimension(..), intent(inout), optional :: statuses, stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
        end subroutine halo_request_wait_all

        !> Copies between two arrays of one type and size, of any shapes, in array element order. A copy on the device
        !! runs after the call returns, so the arrays are `intent(inout)`.
        subroutine halo_view_copy(ctx, to, from, stream, stat, errmsg) bind(C, name="halo_f08_view_copy")
            import :: c_char, halo_context
            type(halo_context), intent(in) :: ctx
            type(*), dimension(..), intent(inout), target :: to, from
            type(*), dimension(..), intent(in), optional :: stream
            type(*), dimension(..), intent(inout), optional :: stat
            character(kind=c_char, len=*), intent(inout), optional :: errmsg
#ifdef __NVCOMPILER
            !dir$ ignore_tkr (d) to, (d) from
#endif
        end subroutine halo_view_copy
    end interface
end module halo_f08_message
