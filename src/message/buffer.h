/* A view as one of MPI's buffers: in place, through a datatype, or packed into a temporary. */
#ifndef HALO_MESSAGE_BUFFER_H
#define HALO_MESSAGE_BUFFER_H

#include "message/pack.h"
#include "message/store.h"

/* Up to so many bytes, MPI sends a message in one piece, and packing is the faster way whatever its rows. */
enum { HALO_SHORT_MESSAGE = 4096 };

/* What MPI does with a buffer. */
enum {
    HALO_USE_READ = 1,
    HALO_USE_WRITE = 2,
    HALO_USE_ALONE = 4,  /* it is one message, whose other end may have any datatype */
    HALO_USE_REDUCE = 8, /* the host computes on it, in parts whose counts an int holds */
    HALO_USE_APART = 16  /* the view is written while the buffer is read */
};

/* It starts zeroed, and then stands for no buffer. */
typedef struct {
    halo_view view;
    halo_device *device; /* NULL for the host */
    int use;
    halo_item item;
    int64_t count; /* items in one share */
    int64_t bytes; /* of the view's elements, up to the last that a share touches */

    /* MPI's arguments. */
    void *data;
    int mpi_count;
    MPI_Datatype mpi_type;

    halo_temporary *temporary;
    bool packed; /* `data` is the temporary's */
    bool filled; /* and was packed from the view */
    bool owns_type;
    halo_cached_type *cached;
} halo_buffer;

/* Whether a merged host view that is not contiguous should go through a datatype, under `message_strategy`. */
bool halo_view_suits_datatype(const halo_view *merged, int strategy);

/* Checks that `shares` times `count` items fit in the view, which is the argument called `name`. */
halo_status halo_buffer_describe(halo_buffer *buffer, const char *name, const halo_view *view, int64_t count,
                                 MPI_Datatype datatype, int shares, int use);

/* Chooses MPI's arguments, and packs or enqueues the pack. The buffer must be closed even if this fails. */
halo_status halo_buffer_open(halo_buffer *buffer, halo_context *ctx, void *stream);

/* Sets `*ready` to false if MPI may not have the buffer yet. */
halo_status halo_buffer_poll(halo_buffer *buffer, bool *ready);

/* After MPI has written `bytes`, and once the temporary is not busy: unpacks, or makes the temporary busy with that. */
halo_status halo_buffer_deliver(halo_buffer *buffer, int64_t bytes);

void halo_buffer_close(halo_buffer *buffer);

#endif
