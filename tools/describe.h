#ifndef HALO_TOOLS_DESCRIBE_H
#define HALO_TOOLS_DESCRIBE_H

/* Prints the build, the MPI, each rank, the routes and the options. Collective. */
void describe_job(void);

/* Prints each option with its default. Call on one rank. */
void describe_options(void);

#endif
