/* The constants of walls and holes. */
#ifndef HALO_PLAN_SPEC_VALUE_H
#define HALO_PLAN_SPEC_VALUE_H

#include "core/copy.h"

typedef struct {
    unsigned char bytes[HALO_MAX_TYPE_BYTES];
    const unsigned char *record; /* unless NULL, it replaces `bytes`: one for each index on the view's last axis */
} halo_value;

/* As a copy negates: integers wrap, and each floating-point part has its sign bit flipped. */
halo_value halo_value_negated(halo_value value, halo_datatype type);

/* For a type that has a sign, other than F16. */
halo_value halo_value_sum(halo_value a, const halo_value *b, halo_datatype type);

#endif
