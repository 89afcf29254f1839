# Calls that may wait run without the interpreter's lock:
#
#     pointer = enter(handle)
#     with nogil:
#         status = halo_...(pointer)
#     leave(status)
#
# Meanwhile halo asks is_interrupted() now and then, which runs Python's signal handlers. If one raises an exception,
# halo ends the wait, and leave() raises it.

cdef double SECONDS_BETWEEN_LOOKS = 0.05  # taking the lock from a busy thread costs milliseconds

cdef int calls_in_progress = 0
cdef unsigned long main_thread = threading.main_thread().ident
cdef bint main_is_inside = False, interrupted = False
cdef double next_look = 0
cdef object interruption = None


cdef void run_signal_handlers() noexcept with gil:
    global interrupted, interruption
    try:
        PyErr_CheckSignals()
    except BaseException as raised:
        interrupted, interruption = True, raised


cdef c_bool is_interrupted() noexcept nogil:
    global next_look
    cdef timespec clock
    # MPI_Finalize also waits inside halo, when there is no interpreter any more.
    if PyThread_get_thread_ident() != main_thread or not main_is_inside:
        return False
    clock_gettime(CLOCK_MONOTONIC, &clock)
    cdef double now = clock.tv_sec + 1e-9 * clock.tv_nsec
    if now >= next_look and not interrupted:
        if next_look != 0:
            run_signal_handlers()
        next_look = now + SECONDS_BETWEEN_LOOKS
    return interrupted


halo_interrupt_set(is_interrupted)


cdef void *enter(Handle handle) except? NULL:
    global calls_in_progress, main_is_inside, next_look
    cdef void *pointer = NULL if handle is None else handle.get()
    if PyThread_get_thread_ident() == main_thread:
        if main_is_inside:
            raise _errors.StateError("a signal handler may not call halo while halo waits")
        main_is_inside, next_look = True, 0
    calls_in_progress += 1
    return pointer


cdef int leave(int status) except -1:
    global calls_in_progress, main_is_inside, interrupted, interruption
    calls_in_progress -= 1
    failure = None if status == HALO_OK else _errors.of_status(status, decoded(halo_last_error()))
    if PyThread_get_thread_ident() == main_thread:
        main_is_inside = False
        if interrupted:
            failure, interruption, interrupted = interruption, None, False
    while postponed and calls_in_progress == 0:
        postponed.pop()
    if failure is not None:
        raise failure
    return 0


cdef int refuse(reason) except -1:
    """Makes the next collective call fail on every rank, unless `reason` is None."""
    if reason is not None:
        halo_collective_fail(reason.encode("utf-8", "replace"))
    return 0
