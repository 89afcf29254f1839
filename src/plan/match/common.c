#include "plan/match/common.h"

#include "core/sorted.h"

static int compare_fields(const void *key, const void *item) {
    return *(const int *)key - *(const int *)item;
}

int halo_common_group(const halo_common *common, int field) {
    return (int)HALO_PLACE(&common->fields, &field, compare_fields);
}

halo_status halo_common_list(const halo_spec *spec, halo_common *common) {
    *common = (halo_common){.spec = spec};
    for (int field = 0; field < halo_spec_field_count(spec); field++) {
        const halo_field_kind kind = halo_spec_field(spec, field)->kind;
        if (kind == HALO_FIELD_NUMBERED) common->numbered = true;
        if (kind == HALO_FIELD_NUMBERED || kind == HALO_FIELD_GRID) HALO_TRY(HALO_PUSH(&common->fields, field));
    }
    return HALO_OK;
}

int halo_common_giver(const halo_common *common, int group) {
    const halo_spec_entry *source = halo_common_entry(common, group)->source;
    return source ? halo_common_group(common, source->number) : group;
}
