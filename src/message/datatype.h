/* MPI datatypes: those of elements, of counts beyond an int, and of strided views, which are cached. */
#ifndef HALO_MESSAGE_DATATYPE_H
#define HALO_MESSAGE_DATATYPE_H

#include "comm/mpi_calls.h"
#include "core/view.h"

#include <pthread.h>
#include <stdatomic.h>

/* One item of a datatype, in bytes. */
typedef struct {
    MPI_Datatype datatype;
    int64_t size, extent;
    int64_t low, high; /* it touches the bytes from `low` up to `high` */
    bool dense;        /* items are so many bytes, in order and with no gap */
} halo_item;

/* MPI_DATATYPE_NULL stands for the element type. */
halo_status halo_item_describe(MPI_Datatype datatype, halo_datatype element, halo_item *item);

/* A number that is the same on every rank for a predefined operation, and 0 for any other; and its name. */
int halo_op_number(MPI_Op op);
const char *halo_mpi_op_name(int number);

/* Refuses a predefined operation that means nothing for an element type. */
halo_status halo_op_check(MPI_Op op, halo_datatype element);

/* A committed datatype of `count` items, for a count that an int cannot hold. Release it with MPI_Type_free(). */
halo_status halo_type_of_many(const halo_item *item, int64_t count, MPI_Datatype *datatype);

enum { HALO_CACHED_TYPES = 64 };

typedef struct {
    halo_view layout;
    MPI_Datatype element, datatype;
    uint64_t last_use; /* 0 for an empty entry */
    atomic_int users;  /* each subtracts itself when it is done */
} halo_cached_type;

typedef struct {
    pthread_mutex_t lock;
    uint64_t uses;
    halo_cached_type entries[HALO_CACHED_TYPES];
} halo_type_cache;

/*
 * The datatype of a merged view (pack.h), counted as in use. `*entry` is NULL if MPI cannot describe the view, or
 * if every entry is in use.
 */
halo_status halo_type_cache_get(halo_type_cache *cache, const halo_view *merged, MPI_Datatype element,
                                halo_cached_type **entry);
void halo_type_cache_clear(halo_type_cache *cache);

#endif
