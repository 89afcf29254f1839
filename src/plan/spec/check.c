#include "plan/spec/check.h"

#include "core/sort.h"
#include "plan/spec/partners.h"
#include "plan/spec/sources.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WORD_BITS = 64, MOST_WORDS_PER_INDEX = 16 };

static halo_status check_reverse(const halo_spec_entry *entry, halo_op op) {
    if (entry->info.variable) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a reverse plan cannot have a variable face");
    const halo_type_info *type = halo_datatype_info(entry->type);
    if (entry->type == HALO_TYPE_BYTE || (type->kind == HALO_CLASS_COMPLEX && op != HALO_OP_SUM))
        return HALO_FAIL(HALO_ERR_ARGUMENT, "type %s has no %s for a reverse plan", type->name, halo_op_name(op));
    return HALO_OK;
}

static halo_status check_field(const halo_spec *spec, int field) {
    const halo_spec_entry *entry = spec->fields.items[field];
    HALO_TRY(halo_spec_check_source(entry));
    if (spec->reverse) HALO_TRY(check_reverse(entry, spec->reverse));
    if (!entry->grid) return HALO_OK;
    HALO_TRY(halo_grid_field_check_images(entry->grid, spec->reverse != 0));
    return halo_spec_check_partners(spec, field);
}

/* Lists are numbered with the receives first. */
static const halo_face *list_at(const halo_spec *spec, size_t number) {
    const halo_face_list *recvs = &spec->faces[HALO_FLOW_RECV];
    return number < recvs->count ? &recvs->items[number] : &spec->faces[HALO_FLOW_SEND].items[number - recvs->count];
}

static uint64_t field_of_use(const void *use, const void *spec) {
    return (uint64_t)list_at(spec, ((const halo_keyed *)use)->item)->field;
}

/* Each use is an entry and the list that names it. */
static halo_status check_uses(const halo_spec *spec, halo_keyed uses[], size_t count) {
    bool one_field = true;
    for (size_t i = 1; i < count && one_field; i++)
        one_field = field_of_use(&uses[i], spec) == field_of_use(uses, spec);
    HALO_TRY(halo_sort_keyed(uses, count));
    if (!one_field) HALO_TRY(halo_sort_by(uses, count, sizeof *uses, field_of_use, spec));
    const size_t nrecvs = spec->faces[HALO_FLOW_RECV].count;
    for (size_t i = 1; i < count; i++) {
        if (uses[i - 1].key != uses[i].key || uses[i - 1].item >= nrecvs) continue;
        const halo_face *one = list_at(spec, uses[i - 1].item), *other = list_at(spec, uses[i].item);
        if (one->field != other->field) continue;
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "%s: lists overlap at entry " HALO_INDEX "%" PRIu64
                         ", which is received from rank %d with tag %d, and %s rank %d with tag %d",
                         halo_spec_label(spec, one->field), uses[i].key, one->peer, one->tag,
                         uses[i].item < nrecvs ? "received again from" : "also sent to", other->peer, other->tag);
    }
    return HALO_OK;
}

static halo_status sort_lists(const halo_spec *spec, size_t nlists, size_t count) {
    halo_keyed *uses = halo_buffer_alloc(count * sizeof *uses), *use = uses;
    if (!uses) return HALO_ERR_MEMORY;
    for (size_t list = 0; list < nlists; list++) {
        const halo_face *face = list_at(spec, list);
        for (int64_t i = 0; i < face->count; i++) *use++ = (halo_keyed){(uint64_t)face->index[i], list};
    }
    const halo_status status = check_uses(spec, uses, count);
    free(uses);
    return status;
}

/* Says whether an entry of the list was marked already, and marks them all if the list is received. */
static bool meets_marks(const halo_face *list, bool received, uint64_t marks[]) {
    const int64_t *index = list->index, count = list->count;
    uint64_t met = 0;
    if (list->consecutive && count > 0) {
        for (int64_t at = index[0], end = at + count, bits; at < end; at += bits) {
            bits = halo_int_min(WORD_BITS - at % WORD_BITS, end - at);
            const uint64_t run = UINT64_MAX >> (WORD_BITS - bits) << at % WORD_BITS;
            met |= marks[at / WORD_BITS] & run;
            if (received) marks[at / WORD_BITS] |= run;
        }
        return met != 0;
    }
    for (int64_t i = 0; i < count; i++) {
        const uint64_t word = (uint64_t)index[i] / WORD_BITS, bit = UINT64_C(1) << (uint64_t)index[i] % WORD_BITS;
        met |= marks[word] & bit;
        if (received) marks[word] |= bit;
    }
    return met != 0;
}

/* A bit for each entry of each list field. It leaves `*apart` false if the lists are too sparse for that to pay. */
static halo_status mark_lists(const halo_spec *spec, size_t nlists, size_t count, size_t first_word[], bool *apart) {
    size_t words = 0;
    for (size_t field = 0; field < spec->fields.count; field++) {
        const halo_field_info *info = &spec->fields.items[field]->info;
        if (info->kind != HALO_FIELD_LIST) continue;
        first_word[field] = words;
        words += (size_t)spec->arrays.items[info->first_array].view.extent[0] / WORD_BITS + 1;
        if (words / MOST_WORDS_PER_INDEX > count) return HALO_OK;
    }
    uint64_t *marks = halo_calloc(words, sizeof *marks);
    if (!marks) return HALO_ERR_MEMORY;
    *apart = true;
    for (size_t i = 0; i < nlists && *apart; i++) {
        const halo_face *list = list_at(spec, i);
        *apart = !meets_marks(list, i < spec->faces[HALO_FLOW_RECV].count, marks + first_word[list->field]);
    }
    free(marks);
    return HALO_OK;
}

/*
 * An entry is received once. In a forward plan it is then not sent; in reverse, it is read as it was at start. A
 * bitmap clears most plans. Sorting the entries is slower, but suits any lists and finds the two at fault.
 */
static halo_status check_lists(const halo_spec *spec) {
    const size_t nlists = spec->faces[HALO_FLOW_RECV].count + (spec->reverse ? 0 : spec->faces[HALO_FLOW_SEND].count);
    size_t count = 0;
    for (size_t list = 0; list < nlists; list++) count += (size_t)list_at(spec, list)->count;
    if (count == 0) return HALO_OK;
    size_t *first_word = halo_calloc(spec->fields.count, sizeof *first_word);
    bool apart = false;
    const halo_status status = first_word ? mark_lists(spec, nlists, count, first_word, &apart) : HALO_ERR_MEMORY;
    free(first_word);
    return status != HALO_OK || apart ? status : sort_lists(spec, nlists, count);
}

halo_status halo_spec_check_fields(const halo_spec *spec) {
    for (int field = 0; field < halo_spec_field_count(spec); field++)
        HALO_TRY(halo_spec_blame(spec, field, check_field(spec, field)));
    return check_lists(spec);
}
