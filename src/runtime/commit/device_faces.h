/*
 * A contiguous face on a GPU travels in place only from a plain allocation. Not every GPU-aware library takes pool,
 * virtual or managed memory, and the driver's copies make the host wait if the array is in host memory.
 */
#ifndef HALO_RUNTIME_COMMIT_DEVICE_FACES_H
#define HALO_RUNTIME_COMMIT_DEVICE_FACES_H

#include "runtime/commit/input.h"
#include "runtime/exchange/program.h"

/* Gives each other face a copy to or from its message, like any packed one. Variable faces are staged instead. */
halo_status halo_program_pack_device_faces(const halo_commit_input *input, halo_program *program);

/* Fails if a face that travels in place has been rebound to memory from which it cannot. */
halo_status halo_program_check_device_faces(const halo_program *program, const halo_spec *spec);

#endif
