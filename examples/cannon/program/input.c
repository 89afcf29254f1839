#include "input.h"

#include "blas.h"
#include "check.h"
#include "failure.h"
#include "load.h"
#include "machine.h"
#include "progress.h"

#include <math.h>
#include <stdlib.h>

static bool fits(const cannon_problem *problem, const double occupancy[3], const char *what) {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const double dense[] = {1, 1, 1};
    return machine_has_memory(
        cannon_estimate_bytes(problem, ranks, problem->block ? occupancy : dense) + check_bytes(problem), what);
}

/* `source` is a complex file, or NULL. */
static bool choose_type(const options *o, const load_source *source, cannon_problem *problem) {
    const bool complex_scalars = o->alpha.im != 0 || o->beta.im != 0;
    if (!problem->type) problem->type = source || complex_scalars ? HALO_TYPE_C128 : HALO_TYPE_F64;
    if (cannon_is_complex(problem->type)) return true;
    const char *name = options_type_name(problem->type);
    if (source) return cannon_fail("%s:1: the matrix is complex, but --type is %s", source->path, name);
    return !complex_scalars || cannon_fail("--alpha or --beta is complex, but --type is %s", name);
}

static void require_blocks_to_fit(const options *o, const cannon_problem *problem) {
    sizes_require_fit(&o->patterns[0], "M", problem->m);
    sizes_require_fit(&o->patterns[1], "N", problem->n);
    sizes_require_fit(&o->patterns[2], "K", problem->k);
}

static bool create(const options *o, cannon_problem problem, cannon **c) {
    const bool ok = sizes_repeat(&o->patterns[0], problem.m, &problem.m_blocks) &&
                    sizes_repeat(&o->patterns[1], problem.n, &problem.n_blocks) &&
                    sizes_repeat(&o->patterns[2], problem.k, &problem.k_blocks) &&
                    cannon_create(MPI_COMM_WORLD, &problem, c);
    free((void *)problem.m_blocks.sizes);
    free((void *)problem.n_blocks.sizes);
    free((void *)problem.k_blocks.sizes);
    return ok;
}

static bool create_seeded(const options *o, cannon_problem *problem, cannon **c) {
    require_blocks_to_fit(o, problem);
    const double p = o->recipe.occupancy;
    const double reached =
        problem->block ? 1 - pow(1 - p * p, sizes_count(&o->patterns[2], problem->k, problem->block)) : 1;
    const double occupancy[] = {p, p, fmax(problem->filter > 0 ? 0 : reached, cannon_is_zero(o->beta) ? 0 : p)};
    char what[96];
    snprintf(what, sizeof what, "--size %d,%d,%d", problem->m, problem->n, problem->k);
    if (!choose_type(o, NULL, problem) || !fits(problem, occupancy, what) || !create(o, *problem, c)) return false;
    return cannon_agree(MPI_COMM_WORLD, generate_matrix(*c, CANNON_A, &o->recipe) &&
                                            generate_matrix(*c, CANNON_B, &o->recipe) &&
                                            (cannon_is_zero(o->beta) || generate_matrix(*c, CANNON_C, &o->recipe)));
}

static bool shapes_match(const load_source sources[3]) {
    const market_header *a = &sources[CANNON_A].header;
    const market_header *b = &sources[CANNON_B].header;
    const market_header *c = &sources[CANNON_C].header;
    if (a->columns != b->rows)
        return cannon_fail(
            "%s:%lld: B is %d by %d, but needs as many rows as A has columns, and A is %d by %d (%s:%lld)",
            sources[CANNON_B].path, b->line, b->rows, b->columns, a->rows, a->columns, sources[CANNON_A].path, a->line);
    if (sources[CANNON_C].path && (c->rows != a->rows || c->columns != b->columns))
        return cannon_fail("%s:%lld: C is %d by %d, but the product of A and B is %d by %d", sources[CANNON_C].path,
                           c->line, c->rows, c->columns, a->rows, b->columns);
    return true;
}

/* A header tells only the least that a sparse matrix needs: its entries, in full blocks. */
static bool files_fit(const load_source sources[3], const cannon_problem *problem) {
    double occupancy[3];
    const load_source *largest = sources; /* for the message */
    double most = 0;
    for (int i = 0; i < 3; i++) {
        const double elements = (double)sources[i].header.rows * sources[i].header.columns;
        const double claimed = problem->block ? (double)sources[i].header.entries : elements;
        occupancy[i] = elements > 0 ? claimed / elements : 0;
        if (claimed > most) largest = &sources[i];
        most = fmax(most, claimed);
    }
    char what[1024];
    snprintf(what, sizeof what, "%.800s:%lld: with %d rows, %d columns and %lld entries, the multiply%s", largest->path,
             largest->header.line, largest->header.rows, largest->header.columns, (long long)largest->header.entries,
             problem->block ? "" : ", which is dense without --block,");
    return fits(problem, occupancy, what);
}

static bool create_from_files(const options *o, cannon_problem *problem, cannon **c) {
    load_source sources[3] = {{0}};
    const load_source *complex_source = NULL;
    for (int i = 0; i < 3 && o->paths[i]; i++) {
        if (!load_open(&sources[i], o->paths[i])) return false;
        if (!complex_source && sources[i].header.field == MARKET_COMPLEX) complex_source = &sources[i];
    }
    problem->m = sources[CANNON_A].header.rows;
    problem->k = sources[CANNON_A].header.columns;
    problem->n = sources[CANNON_B].header.columns;
    if (!shapes_match(sources) || !choose_type(o, complex_source, problem) || !files_fit(sources, problem))
        return false;
    for (int i = 0; i < 3 && o->paths[i]; i++)
        if (!load_is_long_enough(&sources[i])) return false;
    require_blocks_to_fit(o, problem);
    if (!create(o, *problem, c)) return false;
    for (int i = 0; i < 3 && o->paths[i]; i++)
        if (!load_matrix(&sources[i], *c, (cannon_matrix)i)) return false;
    return true;
}

bool input_create(const options *o, cannon **c) {
    cannon_problem problem = o->problem;
    problem.most_bytes = machine_memory_per_rank();
    problem.threads = blas_team();
    problem.progress = progress_show;
    return o->paths[CANNON_A] ? create_from_files(o, &problem, c) : create_seeded(o, &problem, c);
}
