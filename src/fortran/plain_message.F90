! halo_f08_message for a compiler whose descriptors are missing or broken: see plain.f90. An array is a
! type(halo_view), and MPI's handles and statuses are integers.
module halo_f08_message
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use halo_f08_c_descriptors, only: shim_message_call, shim_message_sendrecv, shim_request_test, &
        shim_request_wait, shim_request_wait_all, shim_view_copy
    use halo_f08_c_shim, only: HALO_F08_ALLREDUCE, HALO_F08_ALLTOALL, HALO_F08_BCAST, HALO_F08_GATHER, &
        HALO_F08_RECV, HALO_F08_REDUCE, HALO_F08_SCATTER, HALO_F08_SEND
    use halo_f08_plain_descriptor, only: descriptor, address, number, numbers, stream_of, text, view_of
    use halo_f08_types, only: halo_context, halo_request, halo_view
    implicit none
    private
    public :: halo_message_send, halo_message_isend, halo_message_recv, halo_message_irecv, halo_message_bcast
    public :: halo_message_ibcast, halo_message_reduce, halo_message_ireduce, halo_message_allreduce
    public :: halo_message_iallreduce, halo_message_gather, halo_message_igather, halo_message_scatter
    public :: halo_message_iscatter, halo_message_alltoall, halo_message_ialltoall, halo_message_sendrecv
    public :: halo_request_test, halo_request_wait, halo_request_wait_all, halo_view_copy

contains

    subroutine pass(kind, ctx, comm, count, datatype, stream, stat, errmsg, send, recv, peer, tag, op, request, status)
        use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr
        integer(c_int), intent(in) :: kind
        type(halo_context), intent(in) :: ctx
        class(*), intent(in), target :: comm
        class(*), intent(in), target, optional :: count, datatype, peer, tag, op
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat, status(:)
        character(len=*), intent(inout), target, optional :: errmsg
        type(halo_view), intent(in), target, optional :: send, recv
        type(halo_request), intent(inout), target, optional :: request
        type(c_ptr) :: handle
        handle = c_null_ptr
        if (present(request)) handle = c_loc(request)
        call shim_message_call(kind, ctx, view_of(send), view_of(recv), address(peer), address(tag), address(op), &
                               address(comm), handle, numbers(status), number(count), address(datatype), &
                               stream_of(stream), number(stat), text(errmsg))
    end subroutine pass

    subroutine halo_message_send(ctx, array, peer, tag, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: peer, tag
        call pass(HALO_F08_SEND, ctx, comm, count, datatype, stream, stat, errmsg, send=array, peer=peer, tag=tag)
    end subroutine halo_message_send

    subroutine halo_message_isend(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: peer, tag
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_SEND, ctx, comm, count, datatype, stream, stat, errmsg, send=array, peer=peer, tag=tag, &
                  request=request)
    end subroutine halo_message_isend

    subroutine halo_message_recv(ctx, array, peer, tag, comm, status, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: peer, tag
        class(*), intent(inout), optional :: status(:)
        call pass(HALO_F08_RECV, ctx, comm, count, datatype, stream, stat, errmsg, recv=array, peer=peer, tag=tag, &
                  status=status)
    end subroutine halo_message_recv

    subroutine halo_message_irecv(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: peer, tag
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_RECV, ctx, comm, count, datatype, stream, stat, errmsg, recv=array, peer=peer, tag=tag, &
                  request=request)
    end subroutine halo_message_irecv

    subroutine halo_message_bcast(ctx, array, root, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: root
        call pass(HALO_F08_BCAST, ctx, comm, count, datatype, stream, stat, errmsg, recv=array, peer=root)
    end subroutine halo_message_bcast

    subroutine halo_message_ibcast(ctx, array, root, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in) :: array
        class(*), intent(in) :: root
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_BCAST, ctx, comm, count, datatype, stream, stat, errmsg, recv=array, peer=root, &
                  request=request)
    end subroutine halo_message_ibcast

    subroutine halo_message_reduce(ctx, send, recv, op, root, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: op, root
        call pass(HALO_F08_REDUCE, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root, &
                  op=op)
    end subroutine halo_message_reduce

    subroutine halo_message_ireduce(ctx, send, recv, op, root, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: op, root
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_REDUCE, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root, &
                  op=op, request=request)
    end subroutine halo_message_ireduce

    subroutine halo_message_allreduce(ctx, send, recv, op, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: op
        call pass(HALO_F08_ALLREDUCE, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, op=op)
    end subroutine halo_message_allreduce

    subroutine halo_message_iallreduce(ctx, send, recv, op, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: op
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_ALLREDUCE, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, op=op, &
                  request=request)
    end subroutine halo_message_iallreduce

    subroutine halo_message_gather(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: root
        call pass(HALO_F08_GATHER, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root)
    end subroutine halo_message_gather

    subroutine halo_message_igather(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: root
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_GATHER, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root, &
                  request=request)
    end subroutine halo_message_igather

    subroutine halo_message_scatter(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: root
        call pass(HALO_F08_SCATTER, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root)
    end subroutine halo_message_scatter

    subroutine halo_message_iscatter(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        class(*), intent(in) :: root
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_SCATTER, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, peer=root, &
                  request=request)
    end subroutine halo_message_iscatter

    subroutine halo_message_alltoall(ctx, send, recv, comm, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        call pass(HALO_F08_ALLTOALL, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv)
    end subroutine halo_message_alltoall

    subroutine halo_message_ialltoall(ctx, send, recv, comm, request, count, datatype, stream, stat, errmsg)
#include "plain_message.inc"
        type(halo_view), intent(in), optional :: send, recv
        type(halo_request), intent(out) :: request
        call pass(HALO_F08_ALLTOALL, ctx, comm, count, datatype, stream, stat, errmsg, send=send, recv=recv, &
                  request=request)
    end subroutine halo_message_ialltoall

    subroutine halo_message_sendrecv(ctx, send, to, send_tag, recv, from, recv_tag, comm, status, send_count, &
                                     send_datatype, recv_count, recv_datatype, stream, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        type(halo_view), intent(in), target :: send, recv
        class(*), intent(in), target :: to, send_tag, from, recv_tag, comm
        class(*), intent(in), target, optional :: send_count, send_datatype, recv_count, recv_datatype
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: status(:), stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_message_sendrecv(ctx, view_of(send), address(to), address(send_tag), view_of(recv), address(from), &
                                   address(recv_tag), address(comm), &
                                   numbers(status), number(send_count), address(send_datatype), number(recv_count), &
                                   address(recv_datatype), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_message_sendrecv

    subroutine halo_request_test(request, done, status, stat, errmsg)
        type(halo_request), intent(inout) :: request
        class(*), intent(inout), target :: done
        class(*), intent(inout), target, optional :: status(:), stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_request_test(request, number(done), numbers(status), number(stat), text(errmsg))
    end subroutine halo_request_test

    subroutine halo_request_wait(request, status, stat, errmsg)
        type(halo_request), intent(inout) :: request
        class(*), intent(inout), target, optional :: status(:), stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_request_wait(request, numbers(status), number(stat), text(errmsg))
    end subroutine halo_request_wait

    subroutine halo_request_wait_all(requests, statuses, stat, errmsg)
        use, intrinsic :: iso_c_binding, only: c_loc
        type(halo_request), intent(inout), target, contiguous :: requests(:)
        class(*), intent(inout), target, contiguous, optional :: statuses(:, :)
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        type(descriptor) :: handles, room
        handles = descriptor(elem_len=storage_size(requests) / 8, rank=1, extent=size(requests), &
                             stride=storage_size(requests) / 8)
        if (size(requests) > 0) handles%base_addr = c_loc(requests(1))
        if (present(statuses)) then
            if (size(statuses) > 0) room = numbers(statuses(:, 1))
            room%extent = size(statuses)
        end if
        call shim_request_wait_all(handles, room, number(stat), text(errmsg))
    end subroutine halo_request_wait_all

    subroutine halo_view_copy(ctx, to, from, stream, stat, errmsg)
        type(halo_context), intent(in) :: ctx
        type(halo_view), intent(in), target :: to, from
        type(c_ptr), intent(in), target, optional :: stream
        class(*), intent(inout), target, optional :: stat
        character(len=*), intent(inout), target, optional :: errmsg
        call shim_view_copy(ctx, view_of(to), view_of(from), stream_of(stream), number(stat), text(errmsg))
    end subroutine halo_view_copy
end module halo_f08_message
