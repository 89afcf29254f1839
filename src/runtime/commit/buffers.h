/* Where each message of a program lives, and the buffers for that. */
#ifndef HALO_RUNTIME_COMMIT_BUFFERS_H
#define HALO_RUNTIME_COMMIT_BUFFERS_H

#include "runtime/exchange/program.h"

/* The program has its routes and its driver. */
halo_status halo_program_make_buffers(halo_program *program);

/* For a program on a lane, after each halo_lane_take(): points its routes, and the slots of its scratch, at the
 * buffers. */
void halo_program_follow_lane(halo_program *program, char *base[]);

#endif
