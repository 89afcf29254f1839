/* Reading every element of a view, in any order, wherever it lies. */
#ifndef HALO_RUNTIME_AUDIT_SHEETS_H
#define HALO_RUNTIME_AUDIT_SHEETS_H

#include "core/view.h"
#include "device/device.h"
#include "plan/domain/box.h"

#include <string.h>

/* Rows of elements in host memory. Element i of row j has the key `key + i * step + j * row_step`. */
typedef struct {
    const char *data;
    int64_t count, stride, rows, row_stride;
    uint64_t key, step, row_step;
} halo_sheet;

typedef void halo_sheet_fn(void *user, const halo_sheet *sheet);

/* Visits a host view that is not empty, in rows as long as can be. `key` is its first element's; `steps` go by axis. */
void halo_view_visit_sheets(const halo_view *view, uint64_t key, const uint64_t steps[], halo_sheet_fn *visit,
                            void *user);

/* A box of a view. */
halo_view halo_view_part(const halo_view *view, const halo_box *box);

/* A view of the same elements with no gaps, whose axes lie in memory in the same order. */
halo_view halo_view_packed_like(const halo_view *view, void *data);

/* Copies between host views of one type and shape, which are not empty. */
void halo_view_assign(const halo_view *to, const halo_view *from);

/* Brings device arrays to the host, through a buffer of bounded size. It starts zeroed, but for the stream. */
typedef struct {
    void *stream;
    halo_device *device;
    halo_event *copied;
    void *buffer;
    size_t bytes;
} halo_fetcher;

/* `part` is in host memory during the call, and is that box of the view. */
typedef void halo_fetch_fn(void *user, const halo_view *part, const halo_box *box);

/* Visits the parts of a box, which is not empty, of a view on `device`; or on the host if that is NULL. */
halo_status halo_fetcher_visit(halo_fetcher *fetcher, halo_device *device, const halo_view *view, const halo_box *box,
                               halo_fetch_fn *visit, void *user);

/* Keeps this thread's error message. */
void halo_fetcher_clear(halo_fetcher *fetcher);

/* An unsigned number of 1, 2, 4 or 8 bytes. */
static inline uint64_t halo_load_bits(const char *data, int size) {
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (size) {
    case 1: return (unsigned char)*data;
    case 2: return memcpy(&two, data, 2), two;
    case 4: return memcpy(&four, data, 4), four;
    default: return memcpy(&eight, data, 8), eight;
    }
}

/* A half, a float or a double. */
static inline double halo_load_real(const char *data, int size) {
    float single;
    double value;
    if (size == 4) return memcpy(&single, data, 4), single;
    if (size == 8) return memcpy(&value, data, 8), value;
    const uint64_t half = halo_load_bits(data, 2), exponent = half >> 10 & 31, fraction = half & 1023;
    const uint64_t bits = (exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42;
    memcpy(&value, &bits, 8);
    if (exponent == 0) value = (int)fraction * 0x1p-24;
    return half >> 15 ? -value : value;
}

#endif
