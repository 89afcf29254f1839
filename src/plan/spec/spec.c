/* A spec's fields in general, and its faces and lists. */
#include "plan/spec/spec.h"

#include "core/text.h"
#include "plan/spec/fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

halo_status halo_spec_create(int rank, int nranks, halo_spec **spec) {
    halo_spec *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->rank = rank;
    made->nranks = nranks;
    *spec = made;
    return HALO_OK;
}

void halo_spec_destroy(halo_spec *spec) {
    if (!spec) return;
    for (size_t i = 0; i < spec->fields.count; i++) {
        const halo_spec_entry *entry = spec->fields.items[i];
        free(entry->name_label);
        if (entry->grid) halo_grid_field_clear(entry->grid);
    }
    free(spec->fields.items);
    free(spec->arrays.items);
    for (int flow = 0; flow < 2; flow++) free(spec->faces[flow].items);
    halo_pool_clear(&spec->pool);
    free(spec);
}

int halo_spec_field_count(const halo_spec *spec) {
    return (int)spec->fields.count;
}

const halo_field_info *halo_spec_field(const halo_spec *spec, int field) {
    return &spec->fields.items[field]->info;
}

const char *halo_spec_label(const halo_spec *spec, int field) {
    return halo_entry_label(spec->fields.items[field]);
}

halo_array *halo_spec_arrays(const halo_spec *spec, int *count) {
    if (count) *count = (int)spec->arrays.count;
    return spec->arrays.items;
}

/* Appends a field of one array. A NULL view is ignored. */
static halo_status append_one(halo_spec *spec, halo_spec_entry entry, const halo_view *view, int leading) {
    entry.info.narrays = 1;
    if (view) halo_spec_note_element(&entry, view, leading);
    halo_array *array;
    HALO_TRY(halo_spec_append(spec, &entry, &array));
    if (view) array->view = *view;
    array->ignored = !view;
    return HALO_OK;
}

/* Also makes room for the face, so that adding it cannot fail. */
static halo_status check_address(halo_spec *spec, halo_flow flow, int peer, int tag) {
    if (peer < HALO_PEER_NONE || peer >= spec->nranks)
        return HALO_REFUSE("`peer` is %d, but the context has %d ranks", peer, spec->nranks);
    if (tag < 0) return HALO_REFUSE("`tag` is %d, not 0 or more", tag);
    halo_face_list *faces = &spec->faces[flow];
    return halo_reserve(&faces->items, &faces->capacity, faces->count + 1, sizeof(halo_face));
}

static halo_status add_face(halo_spec *spec, halo_flow flow, const halo_view *face, int peer, int tag) {
    HALO_REQUIRE(face);
    HALO_TRY(peer == HALO_PEER_NONE ? halo_view_check(face) : halo_spec_check_view(face));
    HALO_TRY(check_address(spec, flow, peer, tag));
    const halo_face added = {.field = halo_spec_field_count(spec), .peer = peer, .tag = tag};
    const halo_field_kind kind = flow == HALO_FLOW_SEND ? HALO_FIELD_SEND : HALO_FIELD_RECV;
    HALO_TRY(append_one(spec, (halo_spec_entry){.info.kind = kind}, face, face->ndim));
    spec->arrays.items[spec->arrays.count - 1].ignored = peer == HALO_PEER_NONE;
    return peer == HALO_PEER_NONE ? HALO_OK : HALO_PUSH(&spec->faces[flow], added);
}

halo_status halo_spec_add_face(halo_spec *spec, halo_flow flow, const halo_view *face, int peer, int tag) {
    const int field = halo_spec_field_count(spec);
    return halo_spec_blame(spec, field, add_face(spec, flow, face, peer, tag));
}

static halo_status check_entries(const halo_view *view) {
    HALO_REQUIRE(view);
    HALO_TRY(halo_spec_check_view(view));
    return view->ndim > 0 ? HALO_OK : HALO_REFUSE("the view has 0 axes, and needs one to number its entries");
}

halo_status halo_spec_add_list(halo_spec *spec, const halo_view *view) {
    const int field = halo_spec_field_count(spec);
    HALO_TRY(halo_spec_blame(spec, field, check_entries(view)));
    return append_one(spec, (halo_spec_entry){.info.kind = HALO_FIELD_LIST}, view, 1);
}

/* Says whether all lie from 0 to `last`. The loops have no branch, so that they are vectorised. */
static bool widen(halo_datatype type, int64_t count, const void *restrict numbers, int64_t last,
                  int64_t *restrict own) {
    if (type == HALO_TYPE_I32) {
        const int32_t *given = numbers, most = (int32_t)halo_int_min(last, INT32_MAX);
        int outside = 0;
        for (int64_t i = 0; i < count; i++) {
            own[i] = (uint32_t)given[i];
            outside |= (given[i] < 0) | (given[i] > most);
        }
        return !outside;
    }
    const int64_t *given = numbers;
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++) {
        own[i] = given[i];
        signs |= (uint64_t)given[i] | ((uint64_t)last - (uint64_t)given[i]);
    }
    return signs >> 63 == 0;
}

static halo_status refuse_numbers(const char *name, halo_datatype type, const void *numbers, int64_t last) {
    /* Global numbers are labels, the same in every language. */
    const char *mark = strcmp(name, "indices") == 0 ? HALO_INDEX : "";
    for (int64_t i = 0;; i++) {
        const int64_t number = type == HALO_TYPE_I32 ? ((const int32_t *)numbers)[i] : ((const int64_t *)numbers)[i];
        if (number < 0)
            return HALO_REFUSE("`%s` holds %s%" PRId64 " at position " HALO_INDEX "%" PRId64 ", not %s0 or more", name,
                               mark, number, i, mark);
        if (number > last)
            return HALO_REFUSE("`%s` holds %s%" PRId64 " at position " HALO_INDEX "%" PRId64
                               ", but the array has %" PRId64 " entries",
                               name, mark, number, i, last + 1);
    }
}

/* Copies the argument called `name`, whose numbers must lie from 0 to `last`. */
static halo_status copy_numbers(halo_spec *spec, const char *name, halo_datatype type, int64_t count,
                                const void *numbers, int64_t last, const int64_t **copy) {
    if (type != HALO_TYPE_I32 && type != HALO_TYPE_I64)
        return HALO_REFUSE("`index_type` is %d (%s), not I32 or I64", type, halo_datatype_info(type)->name);
    if (count < 0) return HALO_REFUSE("the length of `%s` is %" PRId64 ", not 0 or more", name, count);
    if (count > 0 && !numbers) return HALO_REFUSE("`%s` is NULL", name);
    int64_t *own = halo_pool_take(&spec->pool, (size_t)count, sizeof *own);
    if (!own) return HALO_ERR_MEMORY;
    if (!widen(type, count, numbers, last, own)) return refuse_numbers(name, type, numbers, last);
    *copy = own;
    return HALO_OK;
}

static halo_status add_numbered(halo_spec *spec, const halo_view *view, halo_datatype index_type, int64_t nowned,
                                const void *owned, int64_t nghosts, const void *ghosts) {
    if (nowned < 0 || nghosts < 0)
        return HALO_REFUSE("`nowned` is %" PRId64 " and `nghosts` is %" PRId64 "; both must be 0 or more", nowned,
                           nghosts);
    if (view || nowned > 0 || nghosts > 0) {
        HALO_TRY(check_entries(view));
        if (view->extent[0] - nowned != nghosts)
            return HALO_REFUSE("the view has %" PRId64 " entries, not the %" PRId64 " owned and %" PRId64 " ghosts",
                               view->extent[0], nowned, nghosts);
    }
    halo_spec_entry entry = {.info.kind = HALO_FIELD_NUMBERED, .numbering = {.nowned = nowned, .nghosts = nghosts}};
    HALO_TRY(copy_numbers(spec, "owned", index_type, nowned, owned, INT64_MAX, &entry.numbering.owned));
    HALO_TRY(copy_numbers(spec, "ghosts", index_type, nghosts, ghosts, INT64_MAX, &entry.numbering.ghosts));
    return append_one(spec, entry, view, 1);
}

halo_status halo_spec_add_numbered(halo_spec *spec, const halo_view *view, halo_datatype index_type, int64_t nowned,
                                   const void *owned, int64_t nghosts, const void *ghosts) {
    const int field = halo_spec_field_count(spec);
    return halo_spec_blame(spec, field, add_numbered(spec, view, index_type, nowned, owned, nghosts, ghosts));
}

static halo_status add_indices(halo_spec *spec, halo_flow flow, halo_face list, halo_datatype index_type,
                               const void *indices) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find(spec, list.field, HALO_FIELD_LIST, "a list from halo_plan_add_list()", &entry));
    HALO_TRY(check_address(spec, flow, list.peer, list.tag));
    const halo_view *view = &spec->arrays.items[entry->info.first_array].view;
    const int64_t entries = view->extent[0];
    const int64_t entry_bytes = halo_view_count(view) / halo_int_max(entries, 1) * halo_datatype_info(view->type)->size;
    if (list.count > HALO_MAX_VIEW_BYTES / halo_int_max(entry_bytes, 1))
        return HALO_REFUSE("the size of a list of %" PRId64 " entries overflows 2^56 bytes", list.count);
    HALO_TRY(copy_numbers(spec, "indices", index_type, list.count, indices, entries - 1, &list.index));
    list.consecutive = halo_entries_are_consecutive(list.index, list.count);
    return list.peer == HALO_PEER_NONE ? HALO_OK : HALO_PUSH(&spec->faces[flow], list);
}

halo_status halo_spec_add_indices(halo_spec *spec, int field, halo_flow flow, int peer, int tag,
                                  halo_datatype index_type, int64_t count, const void *indices) {
    const halo_face list = {.field = field, .peer = peer, .tag = tag, .count = count};
    return halo_spec_blame(spec, field, add_indices(spec, flow, list, index_type, indices));
}

static halo_status set_variable(halo_spec *spec, int field) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find(spec, field, HALO_FIELD_SEND, "a face that is sent", &entry));
    const halo_array *array = &spec->arrays.items[entry->info.first_array];
    if (!array->ignored && !halo_view_contiguous(&array->view))
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a variable face must be contiguous");
    entry->info.variable = true;
    return HALO_OK;
}

halo_status halo_spec_set_variable(halo_spec *spec, int field) {
    return halo_spec_blame(spec, field, set_variable(spec, field));
}

halo_status halo_spec_set_name(halo_spec *spec, int field, const char *name) {
    if (!name) return halo_spec_blame(spec, field, HALO_REFUSE("`name` is NULL"));
    halo_spec_entry *entry = spec->fields.items[field];
    halo_text label = {0};
    halo_text_add(&label, "%s (\"%s\")", entry->number_label, name);
    if (label.status != HALO_OK) {
        free(label.chars);
        return label.status;
    }
    free(entry->name_label);
    entry->name_label = label.chars;
    return HALO_OK;
}

halo_status halo_spec_set_reverse(halo_spec *spec, halo_op op) {
    if (op != HALO_OP_SUM && op != HALO_OP_MIN && op != HALO_OP_MAX)
        return HALO_REFUSE("`op` is %d, which is no halo_op", op);
    spec->reverse = op;
    return HALO_OK;
}
