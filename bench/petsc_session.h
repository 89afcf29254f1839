/* PETSc, where the build found it. */
#ifndef BENCH_PETSC_SESSION_H
#define BENCH_PETSC_SESSION_H

#include "race.h"

/* Each is collective, and does nothing if it is not needed. Beginning is slow, so it comes before any timing. */
void petsc_begin_if_entered(const race_rules *rules);
void petsc_end(void);

#ifdef BENCH_WITH_PETSC
#include <petscsys.h>

/* PETSc has printed the reason. */
static inline void petsc_check(PetscErrorCode code) {
    if (code) cli_abort("PETSc failed with error %d", (int)code);
}
#endif

#endif
