# Grids. A collective call takes a `refusal`, or None; with one, its other arguments may be anything.


def grid_create(Handle ctx, refusal, int ndim, array.array cells, array.array periodic, array.array ranks, int order):
    cdef Handle grid = new_handle(GRID)
    cdef void **lists = [items(cells), items(periodic), items(ranks), grid.out()]
    cdef void *pointer = enter(ctx)
    refuse(refusal)
    with nogil:
        status = halo_grid_create_ordered(pointer, ndim, lists[0], lists[1], lists[2], order, lists[3])
    leave(status)
    return grid


def grid_create_blocks(Handle ctx, int ndim, array.array cells, array.array periodic, int nblocks, array.array first,
                       array.array count):
    cdef Handle grid = new_handle(GRID)
    cdef void **lists = [items(cells), items(periodic), items(first), items(count), grid.out()]
    cdef void *pointer = enter(ctx)
    with nogil:
        status = halo_grid_create_blocks(pointer, ndim, lists[0], lists[1], nblocks, lists[2], lists[3], lists[4])
    leave(status)
    return grid


def grid_create_patches(Handle ctx, int ndim, int npatches, array.array cells, array.array patch, array.array first,
                        array.array count):
    """halo splits them if `patch` is None."""
    cdef Handle grid = new_handle(GRID)
    cdef int nblocks = -1 if patch is None else len(patch)
    cdef void **lists = [items(cells), items(patch), items(first), items(count), grid.out()]
    cdef void *pointer = enter(ctx)
    with nogil:
        if nblocks < 0:
            status = halo_grid_create_patches(pointer, ndim, npatches, lists[0], lists[4])
        else:
            status = halo_grid_create_patch_blocks(pointer, ndim, npatches, lists[0], nblocks, lists[1], lists[2],
                                                   lists[3], lists[4])
    leave(status)
    return grid


def grid_create_pencils(Handle ctx, refusal, array.array cells, array.array periodic, array.array ranks):
    cdef list pencils = [new_handle(GRID) for _ in range(3)]
    cdef void **lists = [items(cells), items(periodic), items(ranks)]
    cdef void **made = [NULL, NULL, NULL]
    cdef void *pointer = enter(ctx)
    refuse(refusal)
    with nogil:
        status = halo_grid_create_pencils(pointer, lists[0], lists[1], lists[2], <void *>made)
    for i in range(3 if status == HALO_OK else 0):
        (<Handle>pencils[i]).pointer = made[i]
    leave(status)
    return pencils


def grid_add_fold(Handle grid, int axis, int side, int along, int pivot):
    check(halo_grid_add_fold(grid.get(), axis, side, along, pivot))


def grid_add_join(Handle grid, int patch, array.array nodes, int donor, array.array donor_nodes, array.array transform):
    check(halo_grid_add_join(grid.get(), patch, items(nodes), donor, items(donor_nodes), items(transform)))


def grid_join_cube(Handle grid):
    check(halo_grid_join_cube(grid.get()))


cdef tuple box(int ndim, int64_t *first, int64_t *count):
    return tuple([slice(first[axis], first[axis] + count[axis]) for axis in range(ndim)])


def grid_describe(Handle grid):
    """Which axes are periodic, the shape of each patch, and the patch and the cells of each of this rank's blocks."""
    cdef int ndim, npatches, nblocks, patch, i
    cdef int periodic[8]
    cdef int64_t first[8]
    cdef int64_t count[8]
    check(halo_grid_shape(grid.get(), &ndim, NULL, periodic))
    check(halo_grid_patch_count(grid.get(), &npatches))
    check(halo_grid_block_count(grid.get(), &nblocks))
    shapes, patches, blocks = [], [], []
    for i in range(npatches):
        check(halo_grid_patch_cells(grid.get(), i, count))
        shapes.append(tuple([count[axis] for axis in range(ndim)]))
    for i in range(nblocks):
        check(halo_grid_block_patch(grid.get(), i, &patch))
        check(halo_grid_block(grid.get(), i, first, count))
        patches.append(patch)
        blocks.append(box(ndim, first, count))
    return tuple([periodic[axis] != 0 for axis in range(ndim)]), tuple(shapes), tuple(patches), tuple(blocks)


def grid_owner(Handle grid, int patch, array.array cell):
    cdef int rank
    if patch == 0:
        check(halo_grid_owner(grid.get(), items(cell), &rank))
    else:
        check(halo_grid_patch_owner(grid.get(), patch, items(cell), &rank))
    return rank


def grid_add_pattern(Handle grid, Layout layout):
    cdef Handle pattern = new_handle(PART, grid)
    check(halo_grid_add_pattern(grid.get(), items(layout.point_codes), layout.lo, layout.hi, layout.stencil,
                                pattern.out()))
    return pattern


def grid_move(Handle grid, refusal, bint gathers, list arrays, Layout layout, list wholes, int root, stream):
    """A gather or a scatter."""
    cdef Room rooms = views_of(arrays), whole_rooms = views_of(wholes)
    cdef halo_view *views = <halo_view *>rooms.data
    cdef halo_view *whole = <halo_view *>whole_rooms.data
    cdef void *pattern = NULL if layout.pattern is None else layout.pattern.get()
    cdef void *queue = stream_pointer(stream)
    cdef void *pointer = enter(grid)
    refuse(refusal)
    with nogil:
        if pattern != NULL and gathers:
            status = halo_grid_gather_like(pointer, views, pattern, whole, root, queue)
        elif pattern != NULL:
            status = halo_grid_scatter_like(pointer, views, pattern, whole, root, queue)
        elif gathers:
            status = halo_grid_gather(pointer, views, layout.lo, layout.hi, whole, root, queue)
        else:
            status = halo_grid_scatter(pointer, views, layout.lo, layout.hi, whole, root, queue)
    leave(status)
