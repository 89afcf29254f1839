/* The layout of what a DLPack capsule holds, in major version 1 and before it. */
#ifndef HALO4PY_DLPACK_ABI_H
#define HALO4PY_DLPACK_ABI_H

#include <stdint.h>

enum { DLPACK_READ_ONLY = 1, DLPACK_IS_COPY = 2 };
enum { DLPACK_INT = 0, DLPACK_UINT = 1, DLPACK_FLOAT = 2, DLPACK_BFLOAT = 4, DLPACK_COMPLEX = 5, DLPACK_BOOL = 6 };

/* A capsule called "dltensor" starts with this. */
typedef struct {
    char *data;
    int32_t device_type, device_number, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; no strides mean C order */
    uint64_t byte_offset;
} dlpack_tensor;

/* One called "dltensor_versioned". */
typedef struct {
    uint32_t major, minor;
    void *owner, *deleter;
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

#endif
