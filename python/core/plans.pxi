# Plans and fields.


def plan_create(Handle ctx):
    cdef Handle plan = new_handle(PLAN)
    check(halo_plan_create(ctx.get(), plan.out()))
    return plan


def plan_set_name(Handle plan, bytes name not None):
    check(halo_plan_set_name(plan.get(), name))


def plan_set_reverse(Handle plan, int op):
    check(halo_plan_set_reverse(plan.get(), op))


def plan_set_sweep(Handle plan, int axis):
    check(halo_plan_set_sweep(plan.get(), axis))


def plan_set_components(Handle plan, list fields, bint is_pair):
    cdef Room room = new_room(len(fields) * sizeof(void *))
    for i in range(len(fields)):
        if fields[i] is not None:
            (<void **>room.data)[i] = (<Handle?>fields[i]).get()
    if is_pair:
        check(halo_plan_set_pair(plan.get(), len(fields), room.data))
    else:
        check(halo_plan_set_vector(plan.get(), len(fields), room.data))


def plan_add_field(Handle plan, Handle grid, list arrays, Layout layout):
    cdef Room views = views_of(arrays)
    if layout.pattern is not None:
        check(halo_plan_add_like(plan.get(), grid.get(), <halo_view *>views.data, layout.pattern.get(), NULL))
    else:
        check(halo_plan_add_staggered(plan.get(), grid.get(), <halo_view *>views.data, items(layout.point_codes),
                                      layout.lo, layout.hi, layout.stencil, NULL))


def plan_add_face(Handle plan, Array face, int peer, int tag, bint sends):
    if sends:
        check(halo_plan_add_send(plan.get(), &face.view, peer, tag, NULL))
    else:
        check(halo_plan_add_recv(plan.get(), &face.view, peer, tag, NULL))


def plan_add_list(Handle plan, Array entries):
    cdef void *field
    check(halo_plan_add_list(plan.get(), &entries.view, <void *>&field))


def plan_add_numbered(Handle plan, Array entries, Array owned, Array ghosts):
    check(halo_plan_add_numbered(plan.get(), &entries.view, HALO_TYPE_I64, owned.view.extent[0], owned.view.data,
                                 ghosts.view.extent[0], ghosts.view.data, NULL))


def plan_field(Handle plan, int index):
    cdef Handle field = new_handle(PART, plan)
    check(halo_plan_field(plan.get(), index, field.out()))
    return field


def plan_fail(Handle plan, str reason):
    halo_plan_fail(plan.get(), reason.encode("utf-8", "replace"))


def plan_commit(Handle plan, refusal, bytes options not None):
    cdef const char *text = options
    end_draining_plans()
    cdef void *pointer = enter(plan)
    refuse(refusal)
    with nogil:
        status = halo_plan_commit(pointer, text)
    leave(status)
    if "in host-free mode" in plan_describe(plan):
        plan.kind = HOST_FREE_PLAN


def plan_describe(Handle plan):
    cdef const char *text
    check(halo_plan_describe(plan.get(), &text))
    return decoded(text)


def plan_rebind_arrays(Handle plan, list old, list new):
    cdef Room views = views_of(old), places = new_room(len(new) * sizeof(void *))
    for i in range(len(new)):
        (<void **>places.data)[i] = (<Array?>new[i]).view.data
    check(halo_plan_rebind_arrays(plan.get(), len(old), <halo_view *>views.data, places.data))


def plan_begin(Handle plan):
    cdef void *pointer = enter(plan)
    with nogil:
        status = halo_plan_begin(pointer)
    leave(status)


def plan_start(Handle plan, size_t stream):
    cdef void *pointer = enter(plan)
    with nogil:
        status = halo_plan_start(pointer, <void *>stream)
    leave(status)


def plan_test(Handle plan):
    cdef int done = 0
    cdef void *pointer = enter(plan)
    with nogil:
        status = halo_plan_test(pointer, &done)
    leave(status)
    return done != 0


def plan_finish(Handle plan, size_t stream):
    cdef void *pointer = enter(plan)
    with nogil:
        status = halo_plan_finish(pointer, <void *>stream)
    leave(status)


def plan_exchange(Handle plan, size_t stream):
    cdef void *pointer = enter(plan)
    with nogil:
        status = halo_plan_exchange(pointer, <void *>stream)
    leave(status)


def plan_stat(Handle plan, int stat):
    cdef double value
    check(halo_plan_stat(plan.get(), stat, &value))
    return value


def plan_stat_summary(Handle plan, refusal, int stat):
    cdef double least = 0, mean = 0, most = 0
    cdef void *pointer = enter(plan)
    refuse(refusal)
    with nogil:
        status = halo_plan_stat_summary(pointer, stat, &least, &mean, &most)
    leave(status)
    return least, mean, most


def field_set_name(Handle field, bytes name not None):
    check(halo_field_set_name(field.get(), name))


def field_rebind(Handle field, list arrays):
    cdef Room views = views_of(arrays)
    check(halo_field_rebind(field.get(), <halo_view *>views.data))


def field_interior(Handle field, int block, int ndim):
    cdef int64_t first[8]
    cdef int64_t count[8]
    check(halo_field_interior(field.get(), block, first, count))
    return box(ndim, first, count)


def field_rim(Handle field, int block, int ndim):
    cdef int nboxes
    cdef int64_t first[128]
    cdef int64_t count[128]
    check(halo_field_rim(field.get(), block, &nboxes, first, count))
    return [box(ndim, &first[i * ndim], &count[i * ndim]) for i in range(nboxes)]


def field_set_depth(Handle field, array.array lo, array.array hi):
    check(halo_field_set_depth(field.get(), items(lo), items(hi)))


def field_add_direction(Handle field, array.array direction, array.array components):
    cdef int none = 0  # an empty array has no address, and NULL means all
    cdef void *chosen = NULL if components is None else items(components) if len(components) else &none
    check(halo_field_add_direction(field.get(), items(direction), 0 if components is None else len(components), chosen))


def field_set_wall(Handle field, patch, int axis, int side, int wall, bytes value not None):
    if patch is None:
        check(halo_field_set_wall(field.get(), axis, side, wall, value))
    else:
        check(halo_field_set_patch_wall(field.get(), patch, axis, side, wall, value))


def field_set_wall_record(Handle field, int axis, int side, bytes record not None):
    check(halo_field_set_wall_record(field.get(), axis, side, len(record), record))


def field_set_hole(Handle field, bytes value not None, bint is_record):
    if is_record:
        check(halo_field_set_hole_record(field.get(), len(value), value))
    else:
        check(halo_field_set_hole(field.get(), value))


def field_set_shared(Handle field, int shared):
    check(halo_field_set_shared(field.get(), shared))


def field_set_component(Handle field, int axis, bint is_pair):
    check(halo_field_set_pair_component(field.get(), axis) if is_pair else halo_field_set_component(field.get(), axis))


def field_set_antiperiodic(Handle field, int axis):
    check(halo_field_set_antiperiodic(field.get(), axis))


def field_set_zero_pivots(Handle field):
    check(halo_field_set_zero_pivots(field.get()))


def field_set_source(Handle field, Handle source):
    check(halo_field_set_source(field.get(), source.get()))


def field_set_count(Handle field, int64_t count):
    check(halo_field_set_count(field.get(), count))


def field_count(Handle field):
    cdef int64_t count
    check(halo_field_count(field.get(), &count))
    return count


def field_add_entries(Handle field, Array indices, int peer, int tag, bint sends):
    if sends:
        check(halo_field_add_send(field.get(), peer, tag, HALO_TYPE_I64, indices.view.extent[0], indices.view.data))
    else:
        check(halo_field_add_recv(field.get(), peer, tag, HALO_TYPE_I64, indices.view.extent[0], indices.view.data))


def field_ready(Handle field, int block, int64_t first, int64_t count):
    cdef void *pointer = enter(field)
    with nogil:
        status = halo_field_ready(pointer, block, first, count)
    leave(status)


def field_await(Handle field, int block, int64_t first, int64_t count):
    cdef void *pointer = enter(field)
    with nogil:
        status = halo_field_await(pointer, block, first, count)
    leave(status)
