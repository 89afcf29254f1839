/* The copy record. Every exchange is a list of these, and nothing after the list knows what wrote it. */
#ifndef HALO_CORE_COPY_H
#define HALO_CORE_COPY_H

#include "core/alloc.h"
#include "core/view.h"

enum { HALO_MAX_TYPE_BYTES = 16 };

/*
 * Element (i0, i1, ...) of an end lies at base[slot] + offset + i0 * stride[0] + i1 * stride[1] + ...
 * With `index`, the term for axis 0 is index[i0] * stride[0] instead. A record holds no address of an array, so
 * rebinding writes only base[slot]. Each element is aligned for the type, and for nothing more.
 */
typedef struct {
    int slot;
    bool negate; /* for a source: integers wrap, and floating-point values have their sign bit flipped */
    int64_t offset;
    int64_t stride[HALO_MAX_DIMS]; /* in bytes, of either sign; 0 on a source repeats its elements */
    const int64_t *index;          /* extent[0] numbers from 0, or NULL */
} halo_end;

/*
 * Writes each element of `to` once:
 *   no source:     `value`
 *   one source:    its element
 *   more sources:  op(... op(op(from[0], from[1]), from[2]) ...), each step rounded to the type
 * With `adds`, `value` is then added, as one more step of a sum. That is for types with a sign, other than F16.
 * A source may be `to` itself, element for element. Apart from that, no copy of a list reads or writes what one
 * of them writes, so their elements may be visited in any order, or all at once.
 *
 * A step of `op` whose result is NaN gives the quiet NaN with a clear sign and no payload, because processors
 * differ in which NaN they pass on. MIN and MAX give NaN if either value is one, and put -0 below +0.
 * Sums of floats and doubles round in the mode that they run in (core/floats.h), and halves always to nearest.
 */
typedef struct {
    halo_datatype type;
    halo_op op; /* only with several sources */
    int ndim;   /* 1 or more */
    int nfrom;
    bool adds;                     /* only with a source, and with several only for a sum */
    int64_t extent[HALO_MAX_DIMS]; /* each 1 or more */
    halo_end to;
    halo_end *from;
    unsigned char value[HALO_MAX_TYPE_BYTES];
} halo_copy;

typedef HALO_ARRAY(halo_copy) halo_copy_list;

int64_t halo_copy_count(const halo_copy *copy);
int64_t halo_copy_bytes(const halo_copy *copy);

/* Whether it only moves bytes: one source, not negated, and nothing added. */
bool halo_copy_is_move(const halo_copy *copy);

/* Whether any end has an index. */
bool halo_copy_is_indexed(const halo_copy *copy);

/*
 * Rewrites a copy and its sources, to the same effect, in the form that kernels like: no axis of one element
 * (unless it is the only one), the destination's strides positive and falling, and axes that continue one another
 * merged. An indexed axis stays first, as it is.
 */
void halo_copy_simplify(halo_copy *copy);

/* Appends a copy, with its sources duplicated in `pool`. Index arrays are not duplicated. */
halo_status halo_copy_append(halo_copy_list *list, halo_pool *pool, const halo_copy *copy);

/* Narrows `axis` to `count` elements from `first`, in the copy and in its sources. */
void halo_copy_narrow(halo_copy *copy, int axis, int64_t first, int64_t count);

/* One box of a run of elements: see halo_run_split(). */
typedef struct {
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
    int64_t position; /* of its first element, counted from the run's start */
} halo_run_box;

enum { HALO_MAX_RUN_BOXES = 2 * HALO_MAX_DIMS - 1 };

/*
 * Splits elements `begin` up to `end` of an array, counted in index order, into boxes that each hold consecutive
 * elements, in order. Returns their number. `ndim` is 1 or more.
 */
int halo_run_split(int ndim, const int64_t extent[], int64_t begin, int64_t end,
                   halo_run_box boxes[HALO_MAX_RUN_BOXES]);

#endif
