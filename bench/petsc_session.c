#include "petsc_session.h"

#ifdef BENCH_WITH_PETSC

void petsc_begin_if_entered(const race_rules *rules) {
    for (int i = 0; i < rules->count && !PetscInitializeCalled; i++) {
        if (rules->entrants[i].kind->needs != NEEDS_PETSC) continue;
        petsc_check(PetscOptionsSetValue(NULL, "-no_signal_handler", NULL));
        petsc_check(PetscInitializeNoArguments());
    }
}

void petsc_end(void) {
    if (PetscInitializeCalled) petsc_check(PetscFinalize());
}

#else

void petsc_begin_if_entered(const race_rules *rules) {
    (void)rules;
}

void petsc_end(void) {}

#endif
