/* From the command line to a multiply with its matrices filled in. */
#ifndef CANNON_INPUT_H
#define CANNON_INPUT_H

#include "options.h"

/* Collective over MPI_COMM_WORLD, and fails on every rank or on none. `*c` may be set even then. */
bool input_create(const options *o, cannon **c);

#endif
