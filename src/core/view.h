/* Element types, and what the library asks of views. */
#ifndef HALO_CORE_VIEW_H
#define HALO_CORE_VIEW_H

#include "core/status.h"

#include <halo/view.h>
#include <stdbool.h>

/* No view holds or spans more bytes, so that sums of a few offsets cannot overflow. */
#define HALO_MAX_VIEW_BYTES ((int64_t)1 << 56)

typedef enum {
    HALO_CLASS_NONE,
    HALO_CLASS_SIGNED,
    HALO_CLASS_UNSIGNED,
    HALO_CLASS_REAL,
    HALO_CLASS_COMPLEX
} halo_type_class;

typedef struct {
    const char *name; /* such as "F64" */
    int size, align;  /* 0 for a value that is no type */
    halo_type_class kind;
} halo_type_info;

/* Never NULL. */
const halo_type_info *halo_datatype_info(halo_datatype type);

/* Refuses an invalid, misaligned or oversized view, with the cause. `data` may be NULL. */
halo_status halo_view_check(const halo_view *view);

/* The rest take views that have passed the check. */
int64_t halo_view_count(const halo_view *view);
bool halo_view_contiguous(const halo_view *view);

/* The bytes from `data + *low` up to, but not including, `data + *high`. */
void halo_view_bounds(const halo_view *view, int64_t *low, int64_t *high);

/* Whether the type, extents and strides are the same. The stride of an axis of one element does not count. */
bool halo_view_same_layout(const halo_view *a, const halo_view *b);

#endif
