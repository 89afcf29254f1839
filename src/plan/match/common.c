#include "plan/match/common.h"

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
    if (!source) return group;
    /* Fields lie in the order of their numbers. */
    int low = 0, high = halo_common_count(common) - 1;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (common->fields.items[middle] < source->number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
