#include "message/datatype.h"

#include <limits.h>

static MPI_Datatype mpi_type_of(halo_datatype element) {
    switch (element) {
    case HALO_TYPE_I8: return MPI_INT8_T;
    case HALO_TYPE_I16: return MPI_INT16_T;
    case HALO_TYPE_I32: return MPI_INT32_T;
    case HALO_TYPE_I64: return MPI_INT64_T;
    case HALO_TYPE_U8: return MPI_UINT8_T;
    case HALO_TYPE_F16:
    case HALO_TYPE_U16: return MPI_UINT16_T;
    case HALO_TYPE_U32: return MPI_UINT32_T;
    case HALO_TYPE_U64: return MPI_UINT64_T;
    case HALO_TYPE_F32: return MPI_FLOAT;
    case HALO_TYPE_F64: return MPI_DOUBLE;
    case HALO_TYPE_C64: return MPI_C_FLOAT_COMPLEX;
    case HALO_TYPE_C128: return MPI_C_DOUBLE_COMPLEX;
    default: return MPI_BYTE;
    }
}

/* The call of MPI 3 fails on a datatype that was made with MPI 4's large counts. */
static halo_status get_combiner(MPI_Datatype datatype, int *combiner) {
#if MPI_VERSION >= 4
    MPI_Count unused[4];
    return HALO_MPI(MPI_Type_get_envelope_c(datatype, &unused[0], &unused[1], &unused[2], &unused[3], combiner));
#else
    int unused[3];
    return HALO_MPI(MPI_Type_get_envelope(datatype, &unused[0], &unused[1], &unused[2], combiner));
#endif
}

halo_status halo_item_describe(MPI_Datatype datatype, halo_datatype element, halo_item *item) {
    if (datatype == MPI_DATATYPE_NULL) {
        const int64_t size = halo_datatype_info(element)->size;
        *item = (halo_item){mpi_type_of(element), size, size, 0, size, true};
        return HALO_OK;
    }
    if (!datatype) return HALO_FAIL(HALO_ERR_ARGUMENT, "`datatype` is 0; MPI_DATATYPE_NULL means the view's own type");
    MPI_Count size, bound, extent, low, length;
    int combiner;
    HALO_TRY(HALO_MPI(MPI_Type_size_x(datatype, &size)));
    HALO_TRY(HALO_MPI(MPI_Type_get_extent_x(datatype, &bound, &extent)));
    HALO_TRY(HALO_MPI(MPI_Type_get_true_extent_x(datatype, &low, &length)));
    HALO_TRY(get_combiner(datatype, &combiner));
    /* A derived type with no gaps may still take its bytes out of order. */
    *item = (halo_item){datatype, size, extent, low, low + length, combiner == MPI_COMBINER_NAMED && size == extent};
    return HALO_OK;
}

/* The elements that a predefined operation takes. */
enum { BYTES = 1, INTEGERS = 2, REALS = 4, COMPLEXES = 8 };

#define OPERATION(op, takes) op, #op, takes
static const struct {
    MPI_Op op;
    const char *name;
    int takes;
} operations[] = {
    {MPI_OP_NULL, "one of the program's", 0},
    {OPERATION(MPI_SUM, INTEGERS | REALS | COMPLEXES)},
    {OPERATION(MPI_PROD, INTEGERS | REALS | COMPLEXES)},
    {OPERATION(MPI_MIN, INTEGERS | REALS)},
    {OPERATION(MPI_MAX, INTEGERS | REALS)},
    {OPERATION(MPI_LAND, INTEGERS)},
    {OPERATION(MPI_LOR, INTEGERS)},
    {OPERATION(MPI_LXOR, INTEGERS)},
    {OPERATION(MPI_BAND, INTEGERS | BYTES)},
    {OPERATION(MPI_BOR, INTEGERS | BYTES)},
    {OPERATION(MPI_BXOR, INTEGERS | BYTES)},
    {OPERATION(MPI_MINLOC, 0)},
    {OPERATION(MPI_MAXLOC, 0)},
};
#undef OPERATION

int halo_op_number(MPI_Op op) {
    for (int i = 0; i < (int)(sizeof operations / sizeof *operations); i++)
        if (operations[i].op == op) return i;
    return 0;
}

const char *halo_mpi_op_name(int number) {
    return operations[number].name;
}

static int family_of(halo_datatype element) {
    switch (halo_datatype_info(element)->kind) {
    case HALO_CLASS_SIGNED:
    case HALO_CLASS_UNSIGNED: return INTEGERS;
    case HALO_CLASS_REAL: return element == HALO_TYPE_F16 ? 0 : REALS;
    case HALO_CLASS_COMPLEX: return COMPLEXES;
    default: return BYTES;
    }
}

halo_status halo_op_check(MPI_Op op, halo_datatype element) {
    const int number = halo_op_number(op);
    if (number == 0 || operations[number].takes & family_of(element)) return HALO_OK;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "MPI has no %s for %s; give a datatype, or an operation of your own",
                     operations[number].name, halo_datatype_info(element)->name);
}

/* Ends one step of building a datatype: `*built` becomes `*outer` if the step succeeded, and is freed in any case. */
static halo_status wrap(halo_status step, MPI_Datatype *built, const MPI_Datatype *outer) {
    (void)MPI_Type_free(built);
    if (step == HALO_OK) *built = *outer;
    return step;
}

static halo_status commit(MPI_Datatype built, MPI_Datatype *datatype) {
    const halo_status status = HALO_MPI(MPI_Type_commit(&built));
    if (status == HALO_OK)
        *datatype = built;
    else
        (void)MPI_Type_free(&built);
    return status;
}

halo_status halo_type_of_many(const halo_item *item, int64_t count, MPI_Datatype *datatype) {
    enum { PART = 1 << 30 };
    MPI_Datatype built, outer;
    HALO_TRY(HALO_MPI(MPI_Type_contiguous(PART, item->datatype, &built)));
    const int lengths[] = {(int)(count / PART), (int)(count % PART)};
    const MPI_Aint places[] = {0, (count - count % PART) * item->extent};
    const MPI_Datatype parts[] = {built, item->datatype};
    HALO_TRY(wrap(HALO_MPI(MPI_Type_create_struct(2, lengths, places, parts, &outer)), &built, &outer));
    HALO_TRY(wrap(HALO_MPI(MPI_Type_create_resized(built, 0, count * item->extent, &outer)), &built, &outer));
    return commit(built, datatype);
}

/* Only the outermost type is committed: that is the costly step. */
static halo_status build(const halo_view *merged, MPI_Datatype element, MPI_Datatype *datatype) {
    int axis = merged->ndim - 1, row = 1;
    if (axis > 0 && merged->stride[axis] == halo_datatype_info(merged->type)->size) row = (int)merged->extent[axis--];
    MPI_Datatype built, outer;
    HALO_TRY(HALO_MPI(MPI_Type_create_hvector((int)merged->extent[axis], row, merged->stride[axis], element, &built)));
    while (--axis >= 0)
        HALO_TRY(
            wrap(HALO_MPI(MPI_Type_create_hvector((int)merged->extent[axis], 1, merged->stride[axis], built, &outer)),
                 &built, &outer));
    return commit(built, datatype);
}

static halo_status find(halo_type_cache *cache, const halo_view *merged, MPI_Datatype element,
                        halo_cached_type **found) {
    halo_cached_type *stalest = NULL;
    for (halo_cached_type *entry = cache->entries; entry < cache->entries + HALO_CACHED_TYPES; entry++) {
        if (entry->last_use && entry->element == element && halo_view_same_layout(&entry->layout, merged)) {
            *found = entry;
            return HALO_OK;
        }
        if (entry->users == 0 && (!stalest || entry->last_use < stalest->last_use)) stalest = entry;
    }
    if (!stalest) return HALO_OK;
    MPI_Datatype datatype;
    HALO_TRY(build(merged, element, &datatype));
    if (stalest->last_use) (void)MPI_Type_free(&stalest->datatype);
    stalest->layout = *merged;
    stalest->element = element;
    stalest->datatype = datatype;
    *found = stalest;
    return HALO_OK;
}

halo_status halo_type_cache_get(halo_type_cache *cache, const halo_view *merged, MPI_Datatype element,
                                halo_cached_type **entry) {
    *entry = NULL;
    /* Open MPI 4 takes a stride of -1 byte to mean "the type's own extent". */
    for (int axis = 0; axis < merged->ndim; axis++)
        if (merged->extent[axis] > INT_MAX || merged->stride[axis] == -1) return HALO_OK;
    pthread_mutex_lock(&cache->lock);
    const halo_status status = find(cache, merged, element, entry);
    if (*entry) {
        (*entry)->last_use = ++cache->uses;
        (*entry)->users++;
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void halo_type_cache_clear(halo_type_cache *cache) {
    if (!halo_mpi_alive()) return;
    for (int i = 0; i < HALO_CACHED_TYPES; i++)
        if (cache->entries[i].last_use) (void)MPI_Type_free(&cache->entries[i].datatype);
}
