! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The shim's public calls, and its functions that take descriptors, for a compiler that makes none.
module halo_f08_c_descriptors
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_ptr
    use halo_f08_plain_descriptor, only: descriptor
    use halo_f08_types, only: halo_context, halo_field, halo_grid, halo_plan, halo_request, halo_update, halo_view
    implicit none
    public
    private :: c_char, c_int, c_int64_t, c_ptr, descriptor, halo_context, halo_field, halo_grid, halo_plan, &
        halo_request, halo_update, halo_view

    interface
        type(halo_view) function shim_view_of(array, memory, stat, errmsg) bind(C, name="halo_f08_view_of")
            import :: c_ptr, descriptor, halo_view
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stat, errmsg
        end function shim_view_of

        subroutine shim_plan_add_field(plan, grid, array, width, lo, hi, stencil, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_field")
            import :: c_ptr, descriptor, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, width, lo, hi
            type(c_ptr), value :: stencil
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_field

        subroutine shim_plan_add_staggered(plan, grid, array, staggered, width, lo, hi, stencil, axes, memory, field, &
            stat, errmsg) bind(C, name="halo_f08_plan_add_staggered")
            import :: c_ptr, descriptor, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, staggered, width, lo, hi
            type(c_ptr), value :: stencil
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_staggered

        subroutine shim_plan_add_send(plan, face, peer, tag, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_send")
            import :: c_ptr, descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: face
            type(c_ptr), value :: peer, tag, memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_send

        subroutine shim_plan_add_recv(plan, face, peer, tag, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_recv")
            import :: c_ptr, descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: face
            type(c_ptr), value :: peer, tag, memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_recv

        subroutine shim_plan_add_list(plan, array, field, axes, memory, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_list")
            import :: c_ptr, descriptor, halo_field, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: array
            type(halo_field), intent(inout) :: field
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_list

        subroutine shim_plan_add_numbered(plan, array, owned, ghosts, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_numbered")
            import :: c_ptr, descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: array, owned, ghosts, axes
            type(c_ptr), value :: memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_numbered

        subroutine shim_field_rebind(field, array, stat, errmsg) bind(C, name="halo_f08_field_rebind")
            import :: descriptor, halo_field
            type(halo_field), intent(in) :: field
            type(descriptor), intent(in) :: array, stat, errmsg
        end subroutine shim_field_rebind

        subroutine shim_plan_rebind_array(plan, from, to, stat, errmsg) bind(C, name="halo_f08_plan_rebind_array")
            import :: descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: from, to, stat, errmsg
        end subroutine shim_plan_rebind_array

        subroutine shim_plan_rebind_arrays(plan, from, to, stat, errmsg) bind(C, name="halo_f08_plan_rebind_arrays")
            import :: descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: from, to, stat, errmsg
        end subroutine shim_plan_rebind_arrays

        subroutine shim_plan_start(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_start")
            import :: descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg
        end subroutine shim_plan_start

        subroutine shim_plan_finish(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_finish")
            import :: descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg
        end subroutine shim_plan_finish

        subroutine shim_plan_exchange(plan, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg) &
            bind(C, name="halo_f08_plan_exchange")
            import :: descriptor, halo_plan
            type(halo_plan), intent(in) :: plan
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, stream, stat, errmsg
        end subroutine shim_plan_exchange

        subroutine shim_integers_read(name, wanted, given, dense, count, values) &
            bind(C, name="halo_f08_integers_read")
            import :: c_char, c_int, c_int64_t, descriptor
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: wanted
            type(descriptor), intent(in) :: given
            integer(c_int), value :: dense
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(inout) :: values(*)
        end subroutine shim_integers_read

        subroutine shim_integers_store(name, wanted, values, count, variable, dense) &
            bind(C, name="halo_f08_integers_store")
            import :: c_char, c_int, c_int64_t, descriptor
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: wanted
            integer(c_int64_t), intent(in) :: values(*)
            integer(c_int64_t), value :: count
            type(descriptor), intent(in) :: variable
            integer(c_int), value :: dense
        end subroutine shim_integers_store

        subroutine shim_message_call(kind, ctx, send, recv, peer, tag, op, comm, request, status, count, datatype, &
            stream, stat, errmsg) bind(C, name="halo_f08_message_call")
            import :: c_int, c_ptr, descriptor, halo_context
            integer(c_int), value :: kind
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: peer, tag, op, comm, request
            type(descriptor), intent(in) :: status, count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_call

        subroutine shim_message_send(ctx, array, peer, tag, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_send")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: peer, tag, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_send

        subroutine shim_message_isend(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_isend")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: peer, tag, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_isend

        subroutine shim_message_recv(ctx, array, peer, tag, comm, status, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_recv")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: peer, tag, comm
            type(descriptor), intent(in) :: status, count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_recv

        subroutine shim_message_irecv(ctx, array, peer, tag, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_irecv")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: peer, tag, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_irecv

        subroutine shim_message_bcast(ctx, array, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_bcast")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: root, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_bcast

        subroutine shim_message_ibcast(ctx, array, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_ibcast")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: array
            type(c_ptr), value :: root, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_ibcast

        subroutine shim_message_reduce(ctx, send, recv, op, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_reduce")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: op, root, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_reduce

        subroutine shim_message_ireduce(ctx, send, recv, op, root, comm, request, count, datatype, stream, stat, &
            errmsg) bind(C, name="halo_f08_message_ireduce")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: op, root, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_ireduce

        subroutine shim_message_allreduce(ctx, send, recv, op, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_allreduce")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: op, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_allreduce

        subroutine shim_message_iallreduce(ctx, send, recv, op, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_iallreduce")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: op, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_iallreduce

        subroutine shim_message_gather(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_gather")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: root, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_gather

        subroutine shim_message_igather(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_igather")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: root, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_igather

        subroutine shim_message_scatter(ctx, send, recv, root, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_scatter")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: root, comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_scatter

        subroutine shim_message_iscatter(ctx, send, recv, root, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_iscatter")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: root, comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_iscatter

        subroutine shim_message_alltoall(ctx, send, recv, comm, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_alltoall")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: comm
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_alltoall

        subroutine shim_message_ialltoall(ctx, send, recv, comm, request, count, datatype, stream, stat, errmsg) &
            bind(C, name="halo_f08_message_ialltoall")
            import :: c_ptr, descriptor, halo_context, halo_request
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send, recv
            type(c_ptr), value :: comm
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: count
            type(c_ptr), value :: datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_ialltoall

        subroutine shim_message_sendrecv(ctx, send, to, send_tag, recv, from, recv_tag, comm, status, send_count, &
            send_datatype, recv_count, recv_datatype, stream, stat, errmsg) bind(C, name="halo_f08_message_sendrecv")
            import :: c_ptr, descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: send
            type(c_ptr), value :: to, send_tag
            type(descriptor), intent(in) :: recv
            type(c_ptr), value :: from, recv_tag, comm
            type(descriptor), intent(in) :: status, send_count
            type(c_ptr), value :: send_datatype
            type(descriptor), intent(in) :: recv_count
            type(c_ptr), value :: recv_datatype
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_message_sendrecv

        subroutine shim_request_test(request, done, status, stat, errmsg) bind(C, name="halo_f08_request_test")
            import :: descriptor, halo_request
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: done, status, stat, errmsg
        end subroutine shim_request_test

        subroutine shim_request_wait(request, status, stat, errmsg) bind(C, name="halo_f08_request_wait")
            import :: descriptor, halo_request
            type(halo_request), intent(inout) :: request
            type(descriptor), intent(in) :: status, stat, errmsg
        end subroutine shim_request_wait

        subroutine shim_request_wait_all(requests, statuses, stat, errmsg) bind(C, name="halo_f08_request_wait_all")
            import :: descriptor
            type(descriptor), intent(in) :: requests, statuses, stat, errmsg
        end subroutine shim_request_wait_all

        subroutine shim_view_copy(ctx, to, from, stream, stat, errmsg) bind(C, name="halo_f08_view_copy")
            import :: descriptor, halo_context
            type(halo_context), intent(in) :: ctx
            type(descriptor), intent(in) :: to, from, stream, stat, errmsg
        end subroutine shim_view_copy

        subroutine shim_grid_gather(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_gather")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, whole, width, lo, hi, like
            type(c_ptr), value :: root
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_gather

        subroutine shim_grid_scatter(grid, array, whole, width, lo, hi, like, root, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_scatter")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, whole, width, lo, hi, like
            type(c_ptr), value :: root
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_scatter

        subroutine shim_grid_gather_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_gather_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, whole, like
            type(c_ptr), value :: root
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_gather_like

        subroutine shim_grid_scatter_like(grid, array, whole, like, root, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_scatter_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, whole, like
            type(c_ptr), value :: root
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_scatter_like

        subroutine shim_grid_add_pattern(grid, pattern, points, width, lo, hi, stencil, stat, errmsg) &
            bind(C, name="halo_f08_grid_add_pattern")
            import :: c_ptr, descriptor, halo_field, halo_grid
            type(halo_grid), intent(in) :: grid
            type(halo_field), intent(inout) :: pattern
            type(descriptor), intent(in) :: points, width, lo, hi
            type(c_ptr), value :: stencil
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_grid_add_pattern

        subroutine shim_plan_add_like(plan, grid, array, like, axes, memory, field, stat, errmsg) &
            bind(C, name="halo_f08_plan_add_like")
            import :: c_ptr, descriptor, halo_field, halo_grid, halo_plan
            type(halo_plan), intent(in) :: plan
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array
            type(halo_field), intent(in) :: like
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory, field
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_plan_add_like

        subroutine shim_grid_update(grid, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, width, lo, hi, stencil, axes, memory, stream, stat, &
            errmsg, like, depth, name) bind(C, name="halo_f08_grid_update")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, width, lo, hi
            type(c_ptr), value :: stencil
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg, like
            type(c_ptr), value :: depth
            type(descriptor), intent(in) :: name
        end subroutine shim_grid_update

        subroutine shim_grid_update_like(grid, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_update_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, like
            type(c_ptr), value :: depth
            type(descriptor), intent(in) :: name, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_update_like

        subroutine shim_grid_update_reverse(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, op, stat, &
            errmsg) bind(C, name="halo_f08_grid_update_reverse")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, like
            type(c_ptr), value :: depth
            type(descriptor), intent(in) :: name, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream
            type(c_ptr), value :: op
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_grid_update_reverse

        subroutine shim_grid_update_begin(grid, update, array1, array2, array3, array4, array5, array6, array7, &
            array8, array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, &
            array20, array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, &
            array31, array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, &
            array42, array43, array44, array45, array46, array47, array48, like, depth, name, axes, memory, stream, &
            op, stat, errmsg) bind(C, name="halo_f08_grid_update_begin")
            import :: c_ptr, descriptor, halo_grid, halo_update
            type(halo_grid), intent(in) :: grid
            type(halo_update), intent(inout) :: update
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, like
            type(c_ptr), value :: depth
            type(descriptor), intent(in) :: name, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream
            type(c_ptr), value :: op
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_grid_update_begin

        subroutine shim_update_end(update, array1, array2, array3, array4, array5, array6, array7, array8, array9, &
            array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, stream, stat, errmsg) &
            bind(C, name="halo_f08_update_end")
            import :: descriptor, halo_update
            type(halo_update), intent(inout) :: update
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, stream, stat, errmsg
        end subroutine shim_update_end

        subroutine shim_grid_update_one(form, grid, update, array, width, lo, hi, stencil, axes, memory, stream, like, &
            depth, name, op, stat, errmsg) bind(C, name="halo_f08_grid_update_one")
            import :: c_int, c_ptr, descriptor, halo_grid, halo_update
            integer(c_int), value :: form
            type(halo_grid), intent(in) :: grid
            type(halo_update), intent(inout) :: update
            type(descriptor), intent(in) :: array, width, lo, hi
            type(c_ptr), value :: stencil
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, like
            type(c_ptr), value :: depth
            type(descriptor), intent(in) :: name
            type(c_ptr), value :: op
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_grid_update_one

        subroutine shim_update_end_one(update, stream, stat, errmsg) bind(C, name="halo_f08_update_end_one")
            import :: descriptor, halo_update
            type(halo_update), intent(inout) :: update
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_update_end_one

        subroutine shim_grid_checksum(grid, array, checksum, width, lo, hi, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_checksum")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, checksum, width, lo, hi, like, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_checksum

        subroutine shim_grid_checksum_like(grid, array, checksum, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_checksum_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, checksum, like, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_checksum_like

        subroutine shim_grid_sum(grid, array, sum, width, lo, hi, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_sum")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, sum, width, lo, hi, like, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_sum

        subroutine shim_grid_sum_like(grid, array, sum, like, axes, memory, stream, stat, errmsg) &
            bind(C, name="halo_f08_grid_sum_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, sum, like, axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_sum_like

        subroutine shim_grid_check_ghosts(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, width, lo, hi, like, stencil, depth, stale, axes, &
            memory, stream, stat, errmsg) bind(C, name="halo_f08_grid_check_ghosts")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, width, lo, hi, like
            type(c_ptr), value :: stencil, depth, stale
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_check_ghosts

        subroutine shim_grid_check_ghosts_like(grid, array1, array2, array3, array4, array5, array6, array7, array8, &
            array9, array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
            array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
            array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
            array43, array44, array45, array46, array47, array48, like, depth, stale, axes, memory, stream, stat, &
            errmsg) bind(C, name="halo_f08_grid_check_ghosts_like")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array1, array2, array3, array4, array5, array6, array7, array8, array9, &
                array10, array11, array12, array13, array14, array15, array16, array17, array18, array19, array20, &
                array21, array22, array23, array24, array25, array26, array27, array28, array29, array30, array31, &
                array32, array33, array34, array35, array36, array37, array38, array39, array40, array41, array42, &
                array43, array44, array45, array46, array47, array48, like
            type(c_ptr), value :: depth, stale
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_check_ghosts_like

        subroutine shim_grid_check_one(grid, array, width, lo, hi, like, stencil, depth, stale, axes, memory, stream, &
            stat, errmsg) bind(C, name="halo_f08_grid_check_one")
            import :: c_ptr, descriptor, halo_grid
            type(halo_grid), intent(in) :: grid
            type(descriptor), intent(in) :: array, width, lo, hi, like
            type(c_ptr), value :: stencil, depth, stale
            type(descriptor), intent(in) :: axes
            type(c_ptr), value :: memory
            type(descriptor), intent(in) :: stream, stat, errmsg
        end subroutine shim_grid_check_one

        subroutine shim_settle(call, status, stat, errmsg) bind(C, name="halo_f08_settle")
            import :: c_char, c_int, descriptor
            character(kind=c_char), intent(in) :: call(*)
            integer(c_int), value :: status
            type(descriptor), intent(in) :: stat, errmsg
        end subroutine shim_settle
    end interface
end module halo_f08_c_descriptors
