/* Facts: numbers that all ranks must agree on. Their holder lists and explains them; src/comm compares them. */
#ifndef HALO_CORE_FACTS_H
#define HALO_CORE_FACTS_H

#include <stddef.h>
#include <stdint.h>

/* Stands for a fact that this rank cannot know, and agrees with any value. */
#define HALO_FACT_UNKNOWN INT64_MIN

/* The first fact that differs, with two ranks that show it. */
typedef struct {
    size_t index;
    int rank[2];
    int64_t value[2];
} halo_dispute;

#endif
