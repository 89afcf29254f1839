# grid.update, which is written here because a model calls it at every step.


@cython.final
cdef class Layout:
    """The widths, points and stencil of an array on a grid, and so the shape of each block."""

    cdef int ndim, stencil, nblocks
    cdef int lo[8]
    cdef int hi[8]
    cdef array.array point_codes
    cdef Room extents  # ndim for each block; -1 for an empty block, whose array may have any
    cdef halo_view last  # of the last array that was accepted
    cdef readonly tuple widths, points, shapes
    cdef public Handle pattern
    cdef public bint has_values  # other than 0, for walls or holes, which halo would put in each byte of a record

    def __init__(self, tuple widths, array.array points, int stencil, tuple shapes, empty):
        self.ndim, self.stencil, self.nblocks = len(widths), stencil, len(shapes)
        self.widths, self.point_codes, self.points, self.shapes = widths, points, tuple(points), shapes
        self.extents = new_room(max(self.nblocks, 1) * self.ndim * sizeof(int64_t))
        cdef int64_t *extents = <int64_t *>self.extents.data
        extents[0] = -1
        cdef int axis, block
        for axis in range(self.ndim):
            self.lo[axis], self.hi[axis] = widths[axis]
            for block in range(self.nblocks):
                extents[block * self.ndim + axis] = -1 if empty[block] else shapes[block][axis]

    cdef object fault(self, Array array, int block):
        if not self.fits(array, block):
            return f"has the shape {array.shape}"
        if self.has_values and array.view.type == HALO_TYPE_BYTE:
            return "has a type that is no number to halo, so its pattern's values must be 0"
        return None

    cdef bint fits(self, Array array, int block) noexcept:
        cdef int64_t *extents = <int64_t *>self.extents.data + block * self.ndim
        if array.ndim < self.ndim:
            return False
        for axis in range(0 if extents[0] < 0 else self.ndim):
            if array.view.extent[axis] != extents[axis]:
                return False
        return True

    cdef str complain(self, name, int block, fault):
        if self.nblocks > 1:
            name = f"block {block} of {name}"
        shape = self.shapes[block] if self.nblocks else (0,) * self.ndim
        return f"{name} {fault}; expected the shape {shape}, which is the block with its ghosts, then any further axes"

    cdef object by_block(self, given, name):
        if not isinstance(given, (list, tuple)):
            given = (given,)
        elif self.nblocks == 0 and hasattr(given, "empty"):
            given = (given.empty,)
        if len(given) == max(self.nblocks, 1):
            return given
        if self.nblocks == 0:
            raise _errors.ArgumentError(f"this rank has no blocks, so {name} must be an empty array, to tell its type")
        raise _errors.ArgumentError(f"{name} needs one array for each of this rank's blocks, with the shapes "
                                    f"{list(self.shapes)}, but has {len(given)}")

    def accept(self, given, name, stream):
        """An Array for each block. Whether they may be written is for the caller to check."""
        if self.nblocks == 0 and isinstance(given, (list, tuple)) and not given:
            return []
        arrays = []
        for block, source in enumerate(self.by_block(given, name)):
            try:
                arrays.append(Array(source, stream))
            except _errors.ArgumentError as fault:
                raise _errors.ArgumentError(self.complain(name, block, fault)) from None
            if (misfit := self.fault(arrays[block], block)) is not None:
                raise _errors.ArgumentError(self.complain(name, block, misfit))
        return arrays


@cython.no_gc
@cython.final
@cython.freelist(4)
cdef class UpdateCall:
    """The arguments of one update. A rank that refuses its own must still name the combination that its peers do."""

    cdef Room room
    cdef halo_view *views
    cdef void **patterns
    cdef int op, per_array
    cdef bint writes
    cdef list held
    cdef object stream, refusal

    cdef int add_block(self, Layout layout, int number, int block, source) except -1:
        cdef halo_view *view = &self.views[number * self.per_array + block]
        cdef Array array = Array.__new__(Array)
        try:
            array.read(source, self.stream)
        except _errors.ArgumentError as error:
            view[0], fault = layout.last, error
        else:
            self.held.append(array)
            if array.stream is not None:
                self.stream = array.stream
            view[0] = array.view if array.ndim >= layout.ndim else layout.last
            fault = layout.fault(array, block)
            if array.read_only and self.writes:
                fault = "is read-only"
            elif array.code == DLPACK_BOOL and self.op == HALO_OP_SUM:
                fault = 'holds booleans, which have no sum (but "max" is their "or")'
            elif fault is None:
                layout.last = array.view
                return 0
        self.refusal = self.refusal or layout.complain(f"array {number}", block, fault)
        return 0

    cdef int add(self, Layout layout, int number, given) except -1:
        cdef int block
        self.patterns[number] = NULL if layout.pattern is None else layout.pattern.get()
        if self.per_array == 1 and not isinstance(given, (list, tuple)):
            return self.add_block(layout, number, 0, given)
        try:
            given = layout.by_block(given, f"array {number}")
        except _errors.ArgumentError as error:
            self.refusal = self.refusal or str(error)
            self.views[number * self.per_array] = layout.last
            return 0
        for block in range(self.per_array):
            self.add_block(layout, number, block, given[block])
        return 0


cdef UpdateCall prepare(tuple arrays, layouts, int op, stream, bint writes=True):
    """`layouts` is one for all arrays, or a list with one for each."""
    cdef bint alike = type(layouts) is Layout
    cdef int count = len(arrays), number
    cdef UpdateCall call = UpdateCall.__new__(UpdateCall)
    call.op, call.writes, call.stream, call.held = op, writes, stream, []
    call.per_array = max((<Layout?>(layouts if alike else layouts[0])).nblocks, 1)
    call.room = new_room(count * (call.per_array * sizeof(halo_view) + sizeof(void *)))
    call.views = <halo_view *>call.room.data
    call.patterns = <void **>(call.views + count * call.per_array)
    for number in range(count):
        call.add(<Layout?>(layouts if alike else layouts[number]), number, arrays[number])
    return call


cdef void *stream_pointer(stream) except? NULL:
    return NULL if stream is None else <void *><size_t>stream


def grid_update(Handle grid, tuple arrays, Layout layout, stream):
    cdef UpdateCall call = prepare(arrays, layout, HALO_OP_NONE, stream)
    cdef int count = len(arrays)
    cdef void *queue = stream_pointer(call.stream)
    cdef void *pointer = enter(grid)
    refuse(call.refusal)
    with nogil:
        status = halo_grid_update(pointer, count, call.views, layout.lo, layout.hi, layout.stencil, queue)
    leave(status)


def grid_update_like(Handle grid, tuple arrays, layouts, int depth, int op, bytes name, stream, bint only_begin):
    """With `only_begin` it returns the update, which holds its Arrays."""
    cdef UpdateCall call = prepare(arrays, layouts, op, stream)
    cdef int count = len(arrays)
    cdef const char *label = NULL
    if name is not None:
        label = name
    cdef void *like = call.patterns
    cdef void *queue = stream_pointer(call.stream)
    cdef Handle update = new_handle(IN_FLIGHT, grid) if only_begin else None
    cdef void *begun = update.out() if only_begin else NULL
    cdef void *pointer = enter(grid)
    refuse(call.refusal)
    with nogil:
        if only_begin:
            status = halo_grid_update_begin(pointer, count, call.views, like, depth, op, label, queue, begun)
        elif op == HALO_OP_NONE:
            status = halo_grid_update_like(pointer, count, call.views, like, depth, label, queue)
        else:
            status = halo_grid_update_reverse(pointer, count, call.views, like, depth, op, label, queue)
    if only_begin:
        update.held = call.held
    leave(status)
    return update


def grid_refuse_update(Handle grid, str reason):
    cdef void *pointer = enter(grid)
    refuse(reason)
    with nogil:
        status = halo_grid_update(pointer, 0, NULL, NULL, NULL, 0, NULL)
    leave(status)


def update_test(Handle update):
    cdef int done = 0
    cdef void *pointer = enter(update)
    with nogil:
        status = halo_update_test(pointer, &done)
    leave(status)
    return done != 0


def update_end(Handle update, stream):
    cdef void *queue = stream_pointer(stream)
    cdef void *pointer = enter(update)
    with nogil:
        status = halo_update_end(pointer, queue)
    cdef list held = update.held
    if status != HALO_ERR_TIMEOUT and status != HALO_ERR_UNSUPPORTED:
        update.pointer, update.held = NULL, []
    leave(status)
