#include "runtime/commit/sweep.h"

#include "plan/spec/fields.h"
#include "runtime/commit/placing.h"

halo_status halo_sweep_check(const halo_commit_input *input) {
    const halo_spec *spec = input->spec;
    if (spec->reverse) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a reverse plan cannot sweep");
    for (int field = 0; field < halo_spec_field_count(spec); field++) {
        if (spec->fields.items[field]->is_source)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is another field's source, so the plan cannot sweep",
                             halo_spec_label(spec, field));
        if (halo_spec_field(spec, field)->kind != HALO_FIELD_GRID)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is on no grid, so the plan cannot sweep",
                             halo_spec_label(spec, field));
    }
    for (const halo_array *array = spec->arrays.items; array < spec->arrays.items + spec->arrays.count; array++) {
        if (array->ignored) continue;
        if (array->view.memory == HALO_MEMORY_DEVICE)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is on a device, so the plan cannot sweep",
                             halo_spec_label(spec, array->field));
        if (*input->sweep_axis >= array->view.ndim)
            return HALO_REFUSE("the plan sweeps along axis " HALO_INDEX "%d, but %s has %d axes", *input->sweep_axis,
                               halo_spec_label(spec, array->field), array->view.ndim);
    }
    return HALO_OK;
}

bool halo_sweep_is_on_slowest_axis(const halo_commit_input *input) {
    const halo_array *array = input->spec->arrays.items, *end = array + input->spec->arrays.count;
    while (array < end && !halo_array_has_layers(array)) array++;
    return array < end && halo_layering_of(&array->view, *input->sweep_axis).nouter == 0;
}

halo_status halo_sweep_find_thick(const halo_commit_input *input, const halo_program *program, bool thick[]) {
    enum { THIN = 4 }; /* at most this share of the layers */
    halo_placing placing = {0};
    const halo_status status = halo_placing_fill(program, input->spec, *input->sweep_axis, &placing);
    for (const halo_placed *each = placing.all.items; each < placing.all.items + placing.all.count; each++)
        if (each->copy && each->message != HALO_NO_MESSAGE &&
            THIN * each->layers.count > placing.layerings[each->array].count)
            thick[each->message] = true;
    halo_placing_clear(&placing);
    return status;
}
