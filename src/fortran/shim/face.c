/* The calls that add faces and index lists. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"
#include "fortran/shim/layout.h"

#include <stdlib.h>

/* The binding of one array with `nleading` axes named by `axes`, the others in array element order. */
static halo_f08_binding *bind(const halo_f08_plan *plan, const halo_f08_descriptor *argument, int nleading,
                              const halo_f08_descriptor *axes, const halo_f08_int *memory) {
    halo_f08_binding *binding = halo_f08_binding_create(plan, 1);
    halo_f08_array array;
    if (binding && halo_f08_arrangement_read(nleading, axes, true, memory, &binding->arrangement) &&
        halo_f08_array_read_one(argument, &array) &&
        halo_f08_array_arrange(&array, &binding->arrangement, binding->views))
        binding->vacant = halo_f08_layout_empty(binding->views);
    return binding;
}

typedef halo_status face_call(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field);

static halo_status add_face(face_call *add, const halo_f08_plan *plan, const halo_f08_descriptor *face,
                            const halo_f08_int *peer, const halo_f08_int *tag, const halo_f08_int *memory,
                            halo_f08_field *field) {
    halo_f08_binding *binding = bind(plan, face, 0, NULL, memory);
    const int rank = halo_f08_read_int(peer, 0), label = halo_f08_read_int(tag, 0);
    halo_status status = HALO_OK;
    if (binding && !halo_f08_fault()) status = add(plan->handle, binding->views, rank, label, &binding->field);
    return halo_f08_binding_adopt(plan, binding, status, field);
}

void halo_f08_plan_add_send(const halo_f08_plan *plan, const halo_f08_descriptor *face, const halo_f08_int *peer,
                            const halo_f08_int *tag, const halo_f08_int *memory, halo_f08_field *field,
                            HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_status status = add_face(halo_plan_add_send, plan, face, peer, tag, memory, field);
    halo_f08_settle("halo_plan_add_send", status, stat, errmsg);
}

void halo_f08_plan_add_recv(const halo_f08_plan *plan, const halo_f08_descriptor *face, const halo_f08_int *peer,
                            const halo_f08_int *tag, const halo_f08_int *memory, halo_f08_field *field,
                            HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_status status = add_face(halo_plan_add_recv, plan, face, peer, tag, memory, field);
    halo_f08_settle("halo_plan_add_recv", status, stat, errmsg);
}

void halo_f08_plan_add_list(const halo_f08_plan *plan, const halo_f08_descriptor *array, halo_f08_field *field,
                            const halo_f08_descriptor *axes, const halo_f08_int *memory, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_binding *binding = bind(plan, array, 1, axes, memory);
    halo_status status = HALO_OK;
    if (binding && !halo_f08_fault()) status = halo_plan_add_list(plan->handle, binding->views, &binding->field);
    halo_f08_settle("halo_plan_add_list", halo_f08_binding_adopt(plan, binding, status, field), stat, errmsg);
}

/* A dense copy of a list of any kind and stride; NULL on failure. */
static int64_t *read_numbers(const char *name, const halo_f08_descriptor *argument, int64_t *count) {
    if (!halo_f08_check_integers(name, argument)) return NULL;
    *count = halo_f08_length(argument);
    int64_t *numbers = halo_f08_allocate((size_t)*count * sizeof *numbers);
    for (int64_t i = 0; numbers && i < *count; i++) numbers[i] = halo_f08_integer(argument, i);
    return numbers;
}

void halo_f08_plan_add_numbered(const halo_f08_plan *plan, const halo_f08_descriptor *array,
                                const halo_f08_descriptor *owned, const halo_f08_descriptor *ghosts,
                                const halo_f08_descriptor *axes, const halo_f08_int *memory, halo_f08_field *field,
                                HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    int64_t nowned = 0, nghosts = 0;
    int64_t *owned_numbers = read_numbers("owned", owned, &nowned);
    int64_t *ghost_numbers = read_numbers("ghosts", ghosts, &nghosts);
    halo_f08_binding *binding = bind(plan, array, 1, axes, memory);
    halo_status status = HALO_OK;
    if (binding && !halo_f08_fault())
        status = halo_plan_add_numbered(plan->handle, binding->views, HALO_TYPE_I64, nowned, owned_numbers, nghosts,
                                        ghost_numbers, &binding->field);
    free(owned_numbers);
    free(ghost_numbers);
    halo_f08_settle("halo_plan_add_numbered", halo_f08_binding_adopt(plan, binding, status, field), stat, errmsg);
}
