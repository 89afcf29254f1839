/* The local multiply on the host, by CBLAS. */
#include "kernels.h"
#include "state.h"

#include <cblas.h>

/* C += alpha A B, where A and C have no gaps between their columns. */
static void gemm(const cannon *c, int k, const void *a, const void *b, int b_stride, void *result) {
    const int m = c->stores[CANNON_C]->rows;
    const int n = c->stores[CANNON_C]->columns;
    switch (c->problem.type) {
    case HALO_TYPE_F32:
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, c->alpha.singles[0], a, m, b, b_stride, 1,
                    result, m);
        break;
    case HALO_TYPE_F64:
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, c->alpha.doubles[0], a, m, b, b_stride, 1,
                    result, m);
        break;
    default:
        (c->problem.type == HALO_TYPE_C64 ? cblas_cgemm : cblas_zgemm)(
            CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &c->alpha, a, m, b, b_stride, &c->one, result, m);
    }
}

static bool host_open(cannon *c) {
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++)
        for (int i = 0; i < c->rings[matrix].held; i++) c->rings[matrix].own[i].values = c->stores[matrix][i].values;
    return true;
}

static bool host_load(cannon *c, bool c_is_zero) {
    (void)c_is_zero;
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B && c->problem.filter > 0; matrix++) {
        for (int i = 0; i < c->rings[matrix].held; i++) {
            const cannon_store *store = &c->stores[matrix][i];
            cannon_entry *index = c->rings[matrix].own[i].index;
            for (int64_t j = 0; j < store->count; j++)
                index[j].norm = cannon_norm_on_host(c->problem.type, store->values + index[j].slot * store->block_bytes,
                                                    store->block_bytes);
        }
    }
    return true;
}

static bool host_multiply_dense(cannon *c, const void *a, const void *b, int depth, int first, int count) {
    const size_t offset = first * halo_datatype_size(c->problem.type);
    const cannon_store *result = c->stores[CANNON_C];
    gemm(c, count, (const char *)a + offset * result->rows, (const char *)b + offset, depth, result->values);
    return true;
}

static bool host_multiply_sparse(cannon *c, const void *a, const void *b) {
    const int depth = c->layout.k.block;
    const cannon_store *result = c->stores[CANNON_C];
    for (const cannon_product *p = c->stack; p < c->stack + c->stacked; p++)
        gemm(c, depth, (const char *)a + p->a * c->stores[CANNON_A]->block_bytes,
             (const char *)b + p->b * c->stores[CANNON_B]->block_bytes, depth,
             result->values + p->c * result->block_bytes);
    return true;
}

/* A BLAS cuts K into pieces of a few hundred itself, so cutting it here costs nothing; cutting M or N would. */
const cannon_processor cannon_host = {.open = host_open,
                                      .load = host_load,
                                      .multiply_dense = host_multiply_dense,
                                      .most_depth = 768,
                                      .multiply_sparse = host_multiply_sparse,
                                      .most_flops = 1e9};
