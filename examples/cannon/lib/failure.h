/* How the library fails. */
#ifndef CANNON_FAILURE_H
#define CANNON_FAILURE_H

#include "cannon.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets cannon_error(), and returns false. */
bool cannon_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether a call of halo's succeeded; if not, its reason becomes ours. */
bool cannon_halo_ok(halo_status status);

/* Collective. Whether every rank is `ok`; if not, all get the reason of the first that is not. */
bool cannon_agree(MPI_Comm comm, bool ok);

#ifdef __cplusplus
}
#endif

#endif
