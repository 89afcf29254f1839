# Checksums, exact sums and the check for stale ghosts.


def grid_reduce(Handle grid, refusal, list arrays, Layout layout, Array result, bint sums, stream):
    """A sum, or a checksum, into the one element of `result`."""
    cdef Room room = views_of(arrays)
    cdef halo_view *views = <halo_view *>room.data
    cdef void *pattern = NULL if layout.pattern is None else layout.pattern.get()
    cdef void *queue = stream_pointer(stream)
    cdef void *pointer = enter(grid)
    refuse(refusal)
    with nogil:
        if pattern != NULL and sums:
            status = halo_grid_sum_like(pointer, views, pattern, queue, result.view.type, result.view.data)
        elif pattern != NULL:
            status = halo_grid_checksum_like(pointer, views, pattern, queue, result.view.data)
        elif sums:
            status = halo_grid_sum(pointer, views, layout.lo, layout.hi, queue, result.view.type, result.view.data)
        else:
            status = halo_grid_checksum(pointer, views, layout.lo, layout.hi, queue, result.view.data)
    leave(status)


def grid_check_ghosts(Handle grid, refusal, tuple arrays, layouts, int depth, bint raises, stream):
    """The members of halo_stale, or None. `layouts` are patterns, unless it is one without."""
    cdef UpdateCall call = prepare(arrays, layouts, HALO_OP_NONE, stream, False)
    cdef Layout first = layouts if type(layouts) is Layout else layouts[0]
    cdef bint has_patterns = first.pattern is not None
    cdef int count = len(arrays)
    cdef halo_stale stale
    cdef halo_stale *found = NULL if raises else &stale
    cdef void *like = call.patterns
    cdef void *queue = stream_pointer(call.stream)
    cdef void *pointer = enter(grid)
    refuse(refusal or call.refusal)
    with nogil:
        if has_patterns:
            status = halo_grid_check_ghosts_like(pointer, count, call.views, like, depth, queue, found)
        else:
            status = halo_grid_check_ghosts(pointer, count, call.views, first.lo, first.hi, first.stencil, queue, found)
    leave(status)
    if raises or stale.count == 0:
        return None
    cdef int ndim = (<Array>call.held[stale.array * call.per_array]).ndim
    index, owner_index = [stale.index[axis] for axis in range(ndim)], [stale.owner_index[axis] for axis in range(ndim)]
    return (stale.count, stale.array, stale.rank, stale.block, stale.patch, tuple(index), stale.owner,
            stale.owner_patch, tuple(owner_index))
