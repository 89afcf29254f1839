/* Copies between views and dense buffers, on the host or in stream order on a GPU. */
#ifndef HALO_MESSAGE_PACK_H
#define HALO_MESSAGE_PACK_H

#include "core/copy.h"
#include "device/device.h"

/* Where copies run. */
typedef struct {
    halo_device *device; /* NULL for the host */
    void *stream;
} halo_site;

/* An axis whose elements are all one, so that the view may be read but not written; else -1. */
int halo_view_repeating_axis(const halo_view *view);

/* Checks a view that a call will read or write, and finds its GPU; NULL for the host. `name` is the argument's. */
halo_status halo_view_admit(const halo_view *view, const char *name, bool written, halo_device **device);

/* Refuses a stream that is being captured: a graph would replay work on a temporary that has gone. */
halo_status halo_site_refuse_capture(halo_site site);

/* The same elements in the same order, on as few axes as can be, but at least one. The view is not empty. */
halo_view halo_view_merge(const halo_view *view);

/* Between the first `bytes` of a view's elements, taken in index order, and a buffer that the site can reach. */
halo_status halo_view_pack(const halo_view *view, int64_t bytes, void *dense, halo_site site);
halo_status halo_view_unpack(const halo_view *view, int64_t bytes, void *dense, halo_site site);

enum { HALO_SLOT_VIEW, HALO_SLOT_DENSE };

/* The simplified copy that packs or unpacks all of a view that is not empty. `from` becomes its source. */
void halo_view_describe_pack(const halo_view *view, bool packs, halo_copy *copy, halo_end *from);

/* Copies one view to another in one pass, if their shapes can be cut into a common one. `*done` says whether. */
halo_status halo_view_move(const halo_view *to, const halo_view *from, halo_site site, bool *done);

#endif
