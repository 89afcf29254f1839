# Who frees what. The collector runs at other times on each rank, so a destructor makes only calls that wait for no
# peer. What it cannot free in that way it leaves, with the arrays that halo may still touch.

cdef enum Kind:
    PART  # a field or a pattern, which ends with its parent
    CONTEXT
    GRID
    PLAN
    HOST_FREE_PLAN
    IN_FLIGHT  # an update or a request

cdef list postponed = []  # collected while a call was in progress, which may share its context
cdef list draining = []  # host-free plans, whose end waits for their queued exchanges: the next commit ends them


@cython.no_gc  # so that `held` is whole when the destructor runs
@cython.final
cdef class Handle:
    cdef void *pointer
    cdef Kind kind
    cdef Handle parent
    cdef readonly list held  # what must live as long as `pointer`

    cdef void *get(self) except NULL:
        if self.pointer == NULL or (self.kind == PART and self.parent.pointer == NULL):
            raise _errors.StateError("it has ended already" if self.kind == IN_FLIGHT else "it has been closed")
        return self.pointer

    cdef void *out(self) noexcept:
        return &self.pointer

    @property
    def address(self):
        return <size_t>self.get()

    @property
    def is_closed(self):
        return self.pointer == NULL

    cdef Handle heir(self, Kind kind):
        cdef Handle heir = new_handle(kind)
        heir.pointer, heir.held = self.pointer, self.held
        return heir

    def __dealloc__(self):
        if self.pointer == NULL or self.kind == PART or self.kind == CONTEXT:
            return
        if self.kind == HOST_FREE_PLAN:
            if draining is not None:
                draining.append(self.heir(HOST_FREE_PLAN))
        elif self.kind == IN_FLIGHT:
            Py_INCREF(self.held)
            Py_INCREF(self.parent)
        elif calls_in_progress > 0 and postponed is not None:
            postponed.append(self.heir(self.kind))
        elif self.kind == GRID:
            halo_grid_destroy(self.pointer)
        elif halo_plan_destroy(self.pointer) != HALO_OK:
            Py_INCREF(self.held)  # it is still started


cdef Handle new_handle(Kind kind, Handle parent=None):
    cdef Handle handle = Handle.__new__(Handle)
    handle.kind, handle.parent, handle.held = kind, parent, []
    return handle


cdef int destroy(void *pointer, Kind kind) noexcept nogil:
    if kind == CONTEXT:
        return halo_context_destroy(pointer)
    return halo_grid_destroy(pointer) if kind == GRID else halo_plan_destroy(pointer)


def close(Handle handle):
    if handle.pointer == NULL:
        return
    cdef void *pointer = enter(handle)
    handle.pointer = NULL
    with nogil:
        status = destroy(pointer, handle.kind)
    if status == HALO_ERR_STATE and handle.kind != CONTEXT:
        handle.pointer = pointer
    try:
        leave(status)
    finally:
        if handle.pointer == NULL:
            handle.held.clear()


cdef int end_draining_plans() except -1:
    while draining:
        try:
            close(draining.pop())
        except _errors.Error:
            pass  # halo has logged it, and it is not the caller's plan
    return 0
