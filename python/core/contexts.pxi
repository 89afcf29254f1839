# The library, contexts, their memory, and one-off messages.


def library_version():
    return decoded(halo_library_version())


def library_describe():
    return decoded(halo_library_describe())


def options_describe():
    cdef const char *words[4]
    rows = []
    for index in range(halo_option_count()):
        check(halo_option_describe(index, &words[0], &words[1], &words[2], &words[3]))
        rows.append(tuple([decoded(words[i]) for i in range(4)]))
    return rows


def comm_world():
    return <size_t>MPI_COMM_WORLD


def context_create(size_t comm, refusal, bytes options not None):
    cdef Handle ctx = new_handle(CONTEXT)
    cdef const char *text = options
    cdef void *made = ctx.out()
    enter(None)
    refuse(refusal)
    with nogil:
        status = halo_context_create(<MPI_Comm>comm, text, made)
    leave(status)
    return ctx


def context_describe(Handle ctx):
    cdef const char *text
    check(halo_context_describe(ctx.get(), &text))
    return decoded(text)


@cython.final
cdef class Memory:
    """Bytes from halo_memory_alloc. Each array on them holds this object, and they hold their context."""

    cdef void *ctx
    cdef void *data
    cdef Py_ssize_t size

    def __cinit__(self, Handle ctx, Py_ssize_t size):
        self.ctx, self.size = ctx.get(), size
        check(halo_memory_alloc(self.ctx, max(size, 1), HALO_MEMORY_HOST, <void *>&self.data))

    def __getbuffer__(self, Py_buffer *buffer, int flags):
        PyBuffer_FillInfo(buffer, self, self.data, self.size, False, flags)

    def __dealloc__(self):
        if self.data != NULL:
            halo_memory_free(self.ctx, self.data)


def message_start(Handle ctx, Array array, bint sends, int peer, int tag, size_t comm):
    cdef Handle request = new_handle(IN_FLIGHT, ctx)
    cdef void *made = request.out()
    cdef void *queue = stream_pointer(array.stream)
    request.held.append(array)
    cdef void *pointer = enter(ctx)
    with nogil:
        if sends:
            status = halo_message_isend(pointer, &array.view, HALO_COUNT_ALL, MPI_DATATYPE_NULL, peer, tag,
                                        <MPI_Comm>comm, queue, made)
        else:
            status = halo_message_irecv(pointer, &array.view, HALO_COUNT_ALL, MPI_DATATYPE_NULL, peer, tag,
                                        <MPI_Comm>comm, queue, made)
    leave(status)
    return request


def request_test(Handle request, size_t envelope):
    cdef int done = 0
    cdef void *place = request.out()
    if request.pointer == NULL:
        return True
    enter(None)
    with nogil:
        status = halo_request_test(place, &done, <void *>envelope)
    cdef list held = request.held
    if done:
        request.held = []
    leave(status)
    return done != 0


def request_cancel(Handle request):
    check(halo_request_cancel(request.get()))
