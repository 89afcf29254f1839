/* Where each message of a program lives, and the buffers for that. */
#ifndef HALO_RUNTIME_COMMIT_BUFFERS_H
#define HALO_RUNTIME_COMMIT_BUFFERS_H

#include "runtime/exchange/program.h"

/* The program has its routes and its driver. */
halo_status halo_program_make_buffers(halo_program *program);

#endif
