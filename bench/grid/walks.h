/* The loops of the exchanges through a shared window. A walk visits each row once, for all its pieces from one rank. */
#ifndef BENCH_GRID_WALKS_H
#define BENCH_GRID_WALKS_H

#include "grid/copies.h"

typedef struct {
    strip from, to; /* of the first piece, in the sender's array and in the receiver's */
    int pieces;     /* 1; 2, for both ends of the rows; or 3, with their middle */
    int64_t middle_bytes;
    int64_t middle_from, middle_to, last_from, last_to; /* from the first piece */
} walk;

typedef struct {
    walk *at;
    int64_t count;
    int64_t bytes;
} walks;

/* For one field of pieces `first` to `end` - 1, which go from one block to another. Free `at`. */
walks walks_create(const layout *sender, const layout *receiver, const pieces *list, int first, int end);

/* In a buffer the pieces lie side by side, in the order of the visit. */
void walks_pack(const walk *first, const walk *end, char *buffer, const char *array);
void walks_unpack(const walk *first, const walk *end, char *array, const char *buffer);
void walks_copy(const walk *first, const walk *end, char *to, const char *from);

#endif
