/* The local multiply on the host. */
#ifndef CANNON_HOST_H
#define CANNON_HOST_H

#include "stack.h"

/* C += alpha A B by the BLAS. A and C have no gaps between their columns. */
void cannon_host_gemm(halo_datatype type, int m, int n, int k, const cannon_element *alpha, const void *a,
                      const void *b, int b_stride, void *result);

/* Whether the multiply that is running may use the kernels for small blocks. */
bool cannon_small_serves(const cannon *c);

/* Makes room for the stack's small factors, and then copies them there. */
bool cannon_small_reserve(const cannon *c, cannon_stack *stack);
void cannon_small_pack(const cannon *c, const cannon_stack *stack, const char *a);

/* Adds a target's products to C. Returns false, and does nothing, if the target is not small. */
bool cannon_small_multiply(const cannon *c, const cannon_stack *stack, const cannon_target *target, const char *b);

#endif
