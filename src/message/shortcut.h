/*
 * Blocking messages of a whole host view, the common case, in which choosing a way would cost as much as a short
 * message itself. Each thread remembers the ways of its latest layouts.
 */
#ifndef HALO_MESSAGE_SHORTCUT_H
#define HALO_MESSAGE_SHORTCUT_H

#include "message/request.h"

typedef struct halo_shortcut halo_shortcut;

/* NULL if a view must take the general way, which also reports whatever is wrong with it. */
const halo_shortcut *halo_shortcut_find(const halo_view *view, int strategy);

/* Sends or receives. It blocks inside MPI, so nothing may be in flight. `status` may be NULL. */
halo_status halo_shortcut_take(const halo_shortcut *way, halo_context *ctx, const halo_view *view,
                               const halo_call *call, MPI_Status *status);

#endif
