/* What a committed plan tells of itself: its routes, and the reasons for them. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_DESCRIBE_H
#define HALO_RUNTIME_DIAGNOSTICS_DESCRIBE_H

#include "core/text.h"
#include "runtime/exchange/program.h"

/* The bytes of its buffers and rings. */
size_t halo_program_buffer_bytes(const halo_program *program);

void halo_program_describe(const halo_program *program, const char *label, int nfields, halo_text *text);

/* Writes the description to the log at the level info, and every copy at the level debug. */
void halo_program_log(const halo_program *program, const char *description);

#endif
