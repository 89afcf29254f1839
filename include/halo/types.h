/**
 * @file
 * Handles, statuses and enumerations. Each enumeration has a `0x7fffffff` member, so that its size never
 * depends on compiler flags; that member is not a valid argument.
 */
#ifndef HALO_TYPES_H
#define HALO_TYPES_H

#include <stddef.h>
#include <stdint.h>

/** @cond */
#ifdef __cplusplus
#define HALO_API extern "C" __attribute__((visibility("default")))
#else
#define HALO_API extern __attribute__((visibility("default")))
#endif
/** @endcond */

/** The most axes that a view or a grid can have. */
#define HALO_MAX_DIMS 8

typedef struct halo_context halo_context; /**< A group of ranks, its options and its resources. */
typedef struct halo_grid halo_grid;       /**< A box of cells, split into blocks among the ranks. */
typedef struct halo_plan halo_plan;       /**< An exchange, described once and run many times. */
typedef struct halo_field halo_field;     /**< One array or face of a plan. It lives as long as the plan. */

/** What a call returns. */
typedef enum {
    HALO_OK = 0,          /**< Success. */
    HALO_ERR_ARGUMENT,    /**< An argument or an option is wrong. */
    HALO_ERR_MISMATCH,    /**< The ranks are each right, but disagree. */
    HALO_ERR_STATE,       /**< The handle is in the wrong state for the call, which changed nothing. */
    HALO_ERR_UNSUPPORTED, /**< This build, this machine or this combination cannot do it. */
    HALO_ERR_MEMORY,      /**< Memory ran out. */
    HALO_ERR_TIMEOUT,     /**< A finish waited as long as the option `timeout` allows. */
    HALO_ERR_TRANSPORT,   /**< MPI or another transport failed, or a peer died. */
    HALO_ERR_DEVICE,      /**< The GPU's driver or compiler failed. */
    HALO_ERR_RESERVED = 0x7fffffff
} halo_status;

/** The type of an element. */
typedef enum {
    HALO_TYPE_BYTE = 1, /**< Uninterpreted. A record is bytes with one more axis. */
    HALO_TYPE_I8,
    HALO_TYPE_I16,
    HALO_TYPE_I32,
    HALO_TYPE_I64,
    HALO_TYPE_U8,
    HALO_TYPE_U16,
    HALO_TYPE_U32,
    HALO_TYPE_U64,
    HALO_TYPE_F16, /**< IEEE binary16. */
    HALO_TYPE_F32,
    HALO_TYPE_F64,
    HALO_TYPE_C64,  /**< Two floats, aligned like one. */
    HALO_TYPE_C128, /**< Two doubles, aligned like one. */
    HALO_TYPE_RESERVED = 0x7fffffff
} halo_datatype;

/** Where an array lives. */
typedef enum {
    /** DEVICE for device and managed allocations, else HOST. Asks only a GPU runtime that is already loaded. */
    HALO_MEMORY_AUTO = 0,
    HALO_MEMORY_HOST,   /**< The CPU copies it. */
    HALO_MEMORY_DEVICE, /**< GPU kernels copy it, in stream order. */
    HALO_MEMORY_RESERVED = 0x7fffffff
} halo_memory;

/** The memory order of a dense array. */
typedef enum {
    HALO_ORDER_C = 1,   /**< The last axis is fastest. */
    HALO_ORDER_FORTRAN, /**< The first axis is fastest. */
    HALO_ORDER_RESERVED = 0x7fffffff
} halo_order;

/** Which ghosts a field needs. */
typedef enum {
    HALO_STENCIL_STAR = 1, /**< Those beyond the block on one axis only. */
    HALO_STENCIL_BOX,      /**< Edges and corners too. */
    HALO_STENCIL_RESERVED = 0x7fffffff
} halo_stencil;

/**
 * How a reverse plan combines values. Integers wrap. MIN and MAX propagate NaN and put -0 below +0; they are
 * refused for complex types. All are refused for ::HALO_TYPE_BYTE.
 */
typedef enum {
    HALO_OP_NONE = 0, /**< Only for halo_grid_update_begin(): the update is forward. */
    HALO_OP_SUM,
    HALO_OP_MIN,
    HALO_OP_MAX,
    HALO_OP_RESERVED = 0x7fffffff
} halo_op;

/** An end of an axis. */
typedef enum { HALO_SIDE_LOW = 1, HALO_SIDE_HIGH, HALO_SIDE_RESERVED = 0x7fffffff } halo_side;

/** What the ghosts beyond an end of an axis that is neither periodic, folded nor joined receive. */
typedef enum {
    HALO_WALL_NONE = 0,          /**< Nothing: they are left alone. */
    HALO_WALL_CONSTANT,          /**< A given value. */
    HALO_WALL_NEAREST,           /**< The nearest value inside the grid. */
    HALO_WALL_MIRROR,            /**< Their mirror image in the wall. */
    HALO_WALL_MIRROR_ODD,        /**< Their mirror image, negated. */
    HALO_WALL_MIRROR_CENTER,     /**< Their mirror image in the centres of the last cells. */
    HALO_WALL_MIRROR_CENTER_ODD, /**< That image, negated. */
    HALO_WALL_MIRROR_VALUE,      /**< 2U - u, where u is their mirror image in the wall, and U the wall's value. */
    HALO_WALL_RESERVED = 0x7fffffff
} halo_wall;

/** Where the points of a field lie on one axis, and how many of them a block of `count` cells holds. */
typedef enum {
    HALO_POINTS_CENTER = 0, /**< `count` points, at the centres of the cells. */
    HALO_POINTS_BOTH = 1,   /**< `count + 1` points. Point i is the low side of cell i. */
    HALO_POINTS_HIGH,       /**< `count` points. Point i is the high side of cell i. */
    HALO_POINTS_LOW,        /**< `count` points. Point i is the low side of cell i. */
    HALO_POINTS_RESERVED = 0x7fffffff
} halo_points;

/** What happens to a point of which several blocks hold a copy that is not a ghost. */
typedef enum {
    HALO_SHARED_KEEP = 0,    /**< Each keeps its own value. Ghosts receive the owner's. */
    HALO_SHARED_OWNER,       /**< Every copy and every ghost receives the owner's value. */
    HALO_SHARED_SUM,         /**< Every copy and every ghost receives the sum of the copies, with the same bits. */
    HALO_SHARED_OWNER_BELOW, /**< As OWNER, but the block below a point comes before the one above it. */
    HALO_SHARED_RESERVED = 0x7fffffff
} halo_shared;

/** The point about which a fold turns. */
typedef enum {
    HALO_PIVOT_CENTER = 1, /**< The centre of a cell in the last row: an ocean model's T-point pivot. */
    HALO_PIVOT_CORNER,     /**< A corner on the grid's edge: an F-point pivot. */
    HALO_PIVOT_SIDE,       /**< The side between two cells of the last row: a U-point pivot. */
    HALO_PIVOT_POLE,       /**< None: the edge is the pole of a sphere, beyond which lies the opposite longitude. */
    HALO_PIVOT_RESERVED = 0x7fffffff
} halo_pivot;

/** A figure that a plan keeps. The times of exchanges are zero unless the option `stats` is on. */
typedef enum {
    HALO_STAT_EXCHANGES = 1,  /**< Exchanges finished. */
    HALO_STAT_BYTES_SENT,     /**< Bytes sent to other ranks, over all exchanges. */
    HALO_STAT_BYTES_RECEIVED, /**< Bytes received from other ranks, over all exchanges. */
    HALO_STAT_MESSAGES_SENT,  /**< Messages sent, over all exchanges; each chunk counts. */
    HALO_STAT_BUFFER_BYTES,   /**< Memory that this rank holds for the plan's messages. */
    HALO_STAT_COMMIT_SECONDS, /**< Time in halo_plan_commit(). */
    HALO_STAT_PACK_SECONDS,   /**< Host time spent packing and on the rank's own copies, or launching them. */
    HALO_STAT_WAIT_SECONDS,   /**< Time in finish with nothing to do. */
    HALO_STAT_UNPACK_SECONDS, /**< Host time spent unpacking, or launching it. */
    HALO_STAT_RESERVED = 0x7fffffff
} halo_stat;

#endif
