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
