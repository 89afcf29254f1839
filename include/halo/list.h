/**
 * @file
 * Index lists, for unstructured meshes and sparse matrices.
 *
 * A list field is one array whose axis 0 numbers its entries, from 0; further axes travel whole. Indices are host
 * arrays of ::HALO_TYPE_I32 or ::HALO_TYPE_I64, and are copied. halo_field_rebind() moves all of a field's lists.
 */
#ifndef HALO_LIST_H
#define HALO_LIST_H

#include <halo/view.h>

/** Adds an array whose lists the program gives, peer by peer. Ranks need not add the same lists. */
HALO_API halo_status halo_plan_add_list(halo_plan *plan, const halo_view *view, halo_field **field);

/**
 * Sends `count` entries of a field from halo_plan_add_list() to `peer`. An entry may be sent many times. The list
 * is a face whose axis 0 has `count` entries, and matches a list or a face as in halo_plan_add_send().
 */
HALO_API halo_status halo_field_add_send(halo_field *field, int peer, int tag, halo_datatype index_type, int64_t count,
                                         const void *indices);

/** Receives `count` entries from `peer`: see halo_field_add_send(). An entry may be received only once. */
HALO_API halo_status halo_field_add_recv(halo_field *field, int peer, int tag, halo_datatype index_type, int64_t count,
                                         const void *indices);

/**
 * Adds an array whose entries have global numbers; commit finds the owner of each ghost, with no table of all
 * numbers on any rank.
 *
 * The view holds the `nowned` owned entries, then the `nghosts` ghosts. Numbers are 0 or more, in any order, and
 * may leave gaps. Each has at most one owner, and each ghost needs one, which may be this rank. Every rank adds
 * such a field in the same order among its grid fields, with the same type and further axes. A rank with no
 * entries may pass a NULL view. `field` may be NULL.
 */
HALO_API halo_status halo_plan_add_numbered(halo_plan *plan, const halo_view *view, halo_datatype index_type,
                                            int64_t nowned, const void *owned, int64_t nghosts, const void *ghosts,
                                            halo_field **field);

#endif
