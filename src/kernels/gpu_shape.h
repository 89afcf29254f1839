/* From a copy to its shape: the order in which threads walk it, and how many bytes each takes at once. */
#ifndef HALO_KERNELS_GPU_SHAPE_H
#define HALO_KERNELS_GPU_SHAPE_H

#include "core/copy.h"
#include "kernels/gpu_format.h"

/* No group has more units, so that kernels count them in 32 bits. */
enum { HALO_GPU_MAX_ITEMS = 1 << 30 };

/* A copy, or a part of one, with the words of its shape. */
typedef struct {
    halo_copy copy;
    int64_t *shape;
} halo_gpu_piece;

typedef HALO_ARRAY(halo_gpu_piece) halo_gpu_piece_list;

/* Appends the pieces of a simplified copy: usually one. Their sources and shapes live in `pool`. */
halo_status halo_gpu_piece_append(halo_gpu_piece_list *pieces, halo_pool *pool, const halo_copy *copy);

/* Makes a shape that of a pair of copies. */
void halo_gpu_shape_pair(int64_t *shape);

bool halo_gpu_shape_is_indexed(const int64_t *shape);

/* End 0 is the destination; the sources follow. */
static inline const halo_end *halo_gpu_copy_end(const halo_copy *copy, int end) {
    return end == 0 ? &copy->to : &copy->from[end - 1];
}

static inline const int64_t *halo_gpu_shape_end(const int64_t *shape, int64_t end) {
    return shape + HALO_SHAPE_ENDS + HALO_END_WORDS * end;
}

static inline size_t halo_gpu_shape_words(int64_t nfrom) {
    return HALO_SHAPE_ENDS + HALO_END_WORDS * (size_t)(nfrom + 1);
}

/* The number of places that each copy of the shape has in the table. */
static inline int64_t halo_gpu_shape_places(const int64_t *shape) {
    return 1 + shape[HALO_SHAPE_NFROM] + shape[HALO_SHAPE_HAS_VALUE];
}

#endif
