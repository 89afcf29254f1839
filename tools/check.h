#ifndef HALO_TOOLS_CHECK_H
#define HALO_TOOLS_CHECK_H

#include <stdbool.h>

/* Runs a verified exchange on each route that this job can use, with a line for each. Collective. */
bool check_routes(void);

#endif
