/* The use of the library that the manual shows. B is the identity, so C must equal A. */
#include "cannon.h"

#include <stdio.h>
#include <stdlib.h>

static double element(cannon_matrix matrix, int row, int column) {
    return matrix == CANNON_A ? row + 100.0 * column : row == column;
}

static void require(bool ok) {
    if (ok) return;
    fprintf(stderr, "%s\n", cannon_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* Programs rely on the order of the structures' members, and on the functions' types: new members go last. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static bool keeps_its_interface(void) {
    void (*const destroy)(cannon *) = cannon_destroy;
    int argument = 0;
    const cannon_problem p = {1, 2, 3, HALO_TYPE_F32, {4, 5}, 6, 7, 8, true, CANNON_TRANSPOSE_NO, NULL, &argument};
    const cannon_stats stats = {1, 2, 3, 4, 5, 6, 7};
    destroy(NULL);
    return p.block == 6 && p.most_bytes == 8 && p.argument == &argument && stats.dropped == 4 && stats.bytes_sent == 7;
}

int main(int argc, char **argv) {
    const int m = 7, n = 5, k = 5;
    int wrong = !keeps_its_interface();
    MPI_Init(&argc, &argv);
    cannon *c = NULL;
    require(cannon_create(MPI_COMM_WORLD, &(cannon_problem){.m = m, .n = n, .k = k, .type = HALO_TYPE_F64}, &c));
    for (cannon_matrix matrix = CANNON_A; matrix <= CANNON_B; matrix++) {
        for (int64_t b = 0; b < cannon_block_count(c, matrix); b++) {
            const cannon_block block = cannon_block_at(c, matrix, b);
            for (int j = 0; j < block.columns; j++)
                for (int i = 0; i < block.rows; i++)
                    ((double *)block.data)[i + j * block.stride] = element(matrix, block.row + i, block.column + j);
        }
    }
    require(cannon_commit(c));
    require(cannon_multiply(c, (cannon_scalar){1, 0}, (cannon_scalar){0, 0}, NULL)); /* as often as needed */
    const cannon_block result = cannon_block_at(c, CANNON_C, 0);
    for (int j = 0; j < result.columns; j++)
        for (int i = 0; i < result.rows; i++)
            wrong +=
                ((double *)result.data)[i + j * result.stride] != element(CANNON_A, result.row + i, result.column + j);
    cannon_destroy(c);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
