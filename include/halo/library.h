/**
 * @file
 * Errors, and facts about the library itself. None of these calls needs MPI to be initialised.
 */
#ifndef HALO_LIBRARY_H
#define HALO_LIBRARY_H

#include <halo/types.h>

/** This thread's last failure, in an error message; empty before the first. Valid until the thread's next failure. */
HALO_API const char *halo_last_error(void);

/**
 * Makes halo_last_error() and the log of this thread count axes, blocks, cells, fields, components and entries from
 * `first`: 0, which is the default, or 1, which any other value means too. That includes the error messages that come
 * from other ranks. Arguments always count from 0. It is meant for wrappers in languages that count from 1.
 * @return the setting before
 */
HALO_API int halo_error_count_from(int first);

/**
 * Makes this thread's next *collective* call fail on every rank with ::HALO_ERR_ARGUMENT and `reason`, which is copied.
 * It is meant for wrappers that check arguments of their own: they make the call all the same, so that no rank is left
 * waiting, and may pass NULL for the lists and views that they could not read. halo_context_destroy() and nonblocking
 * calls do not count. halo_grid_update() counts, and needs the arguments that name its combination.
 */
HALO_API void halo_collective_fail(const char *reason);

/** The name of a status, such as "HALO_ERR_STATE"; "unknown" for a value that is none. */
HALO_API const char *halo_status_name(halo_status status);

/** The bytes in one element of `type`; 0 for a value that is no type. */
HALO_API size_t halo_datatype_size(halo_datatype type);

/** The version of the library that is running, as "major.minor.patch". */
HALO_API const char *halo_library_version(void);

/** What this build holds, as lines of text for people. The wording may change between releases. */
HALO_API const char *halo_library_describe(void);

/** The number of options. */
HALO_API int halo_option_count(void);

/**
 * Describes option number `index`, from 0. Any output may be NULL; the strings are static.
 * @param index   from 0 to halo_option_count() - 1
 * @param key     its name
 * @param initial its default
 * @param values  the values that it takes
 * @param meaning one or two error messages
 */
HALO_API halo_status halo_option_describe(int index, const char **key, const char **initial, const char **values,
                                          const char **meaning);

#endif
