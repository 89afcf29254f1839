/* What the users of a spec see of its fields and arrays. */
#ifndef HALO_PLAN_SPEC_TYPES_H
#define HALO_PLAN_SPEC_TYPES_H

#include "core/view.h"

enum { HALO_PEER_NONE = -1 }; /* stands for MPI_PROC_NULL */

typedef struct halo_spec halo_spec;

typedef enum { HALO_FLOW_SEND, HALO_FLOW_RECV } halo_flow;

/* How an array came to its address, for the runtime to tell it from others that were there before: see rebind.c. */
typedef struct {
    uint64_t before_exchange; /* the number of the next one, from 1 */
    const void *from;
    uint64_t kind;
} halo_arrival;

/* One array of the program: a block of a field, a face, or a list's array. Its number is its slot in copies. */
typedef struct {
    halo_view view; /* the runtime replaces HALO_MEMORY_AUTO before planning, and rebinding changes `data` */
    int field;
    bool ignored; /* an empty block's, or a face for no peer: its view means nothing, and no copy uses it */
    halo_arrival arrival;
} halo_array;

typedef enum {
    HALO_FIELD_GRID,
    HALO_FIELD_SEND,
    HALO_FIELD_RECV,
    HALO_FIELD_LIST,
    HALO_FIELD_NUMBERED
} halo_field_kind;

typedef struct {
    halo_field_kind kind;
    int first_array, narrays; /* one array for each view that rebind takes */
    bool variable;            /* a sent face that halo_spec_set_variable() marked */
} halo_field_info;

#endif
