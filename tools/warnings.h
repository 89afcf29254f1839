/* What would make a job slow without making it fail. */
#ifndef HALO_TOOLS_WARNINGS_H
#define HALO_TOOLS_WARNINGS_H

#include "probe.h"

/* Prints each warning once, with the first rank that it concerns. Collective. */
void print_warnings(const probe *host);

#endif
