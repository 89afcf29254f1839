/* Giving a field a source. */
#include "plan/spec/sources.h"
#include "runtime/api/plan.h"

#include <halo/move.h>

static halo_status set_source(halo_field *field, const halo_field *source) {
    HALO_REQUIRE(field);
    HALO_TRY(halo_plan_require(field->plan, HALO_PLAN_BUILDING));
    HALO_REQUIRE(source);
    if (source->plan != field->plan) return HALO_REFUSE("`source` belongs to another plan than `field`");
    return halo_spec_set_source(field->plan->spec, field->index, source->index);
}

halo_status halo_field_set_source(halo_field *field, halo_field *source) {
    return halo_plan_note(field ? field->plan : NULL, __func__, set_source(field, source));
}
