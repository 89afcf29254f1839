! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The constants of the C interface, as default integers with the same names and values.
module halo_f08_constants
    implicit none
    public

    !> The most axes that a view or a grid can have.
    integer, parameter :: HALO_MAX_DIMS = 8

    !> As a count: the whole view.
    integer, parameter :: HALO_COUNT_ALL = -1

    !> As a depth: all the layers that each pattern has.
    integer, parameter :: HALO_DEPTH_ALL = -1

    !> The values of ::halo_status.
    integer, parameter :: HALO_OK = 0, HALO_ERR_ARGUMENT = 1, HALO_ERR_MISMATCH = 2, HALO_ERR_STATE = 3, &
        HALO_ERR_UNSUPPORTED = 4, HALO_ERR_MEMORY = 5, HALO_ERR_TIMEOUT = 6, HALO_ERR_TRANSPORT = 7, &
        HALO_ERR_DEVICE = 8

    !> The values of ::halo_datatype.
    integer, parameter :: HALO_TYPE_BYTE = 1, HALO_TYPE_I8 = 2, HALO_TYPE_I16 = 3, HALO_TYPE_I32 = 4, &
        HALO_TYPE_I64 = 5, HALO_TYPE_U8 = 6, HALO_TYPE_U16 = 7, HALO_TYPE_U32 = 8, HALO_TYPE_U64 = 9, &
        HALO_TYPE_F16 = 10, HALO_TYPE_F32 = 11, HALO_TYPE_F64 = 12, HALO_TYPE_C64 = 13, HALO_TYPE_C128 = 14

    !> The values of ::halo_memory.
    integer, parameter :: HALO_MEMORY_AUTO = 0, HALO_MEMORY_HOST = 1, HALO_MEMORY_DEVICE = 2

    !> The values of ::halo_order.
    integer, parameter :: HALO_ORDER_C = 1, HALO_ORDER_FORTRAN = 2

    !> The values of ::halo_stencil.
    integer, parameter :: HALO_STENCIL_STAR = 1, HALO_STENCIL_BOX = 2

    !> The values of ::halo_op.
    integer, parameter :: HALO_OP_NONE = 0, HALO_OP_SUM = 1, HALO_OP_MIN = 2, HALO_OP_MAX = 3

    !> The values of ::halo_side.
    integer, parameter :: HALO_SIDE_LOW = 1, HALO_SIDE_HIGH = 2

    !> The values of ::halo_wall.
    integer, parameter :: HALO_WALL_NONE = 0, HALO_WALL_CONSTANT = 1, HALO_WALL_NEAREST = 2, HALO_WALL_MIRROR = 3, &
        HALO_WALL_MIRROR_ODD = 4, HALO_WALL_MIRROR_CENTER = 5, HALO_WALL_MIRROR_CENTER_ODD = 6, &
        HALO_WALL_MIRROR_VALUE = 7

    !> The values of ::halo_points.
    integer, parameter :: HALO_POINTS_CENTER = 0, HALO_POINTS_BOTH = 1, HALO_POINTS_HIGH = 2, HALO_POINTS_LOW = 3

    !> The values of ::halo_shared.
    integer, parameter :: HALO_SHARED_KEEP = 0, HALO_SHARED_OWNER = 1, HALO_SHARED_SUM = 2, &
        HALO_SHARED_OWNER_BELOW = 3

    !> The values of ::halo_pivot.
    integer, parameter :: HALO_PIVOT_CENTER = 1, HALO_PIVOT_CORNER = 2, HALO_PIVOT_SIDE = 3, HALO_PIVOT_POLE = 4

    !> The values of ::halo_stat.
    integer, parameter :: HALO_STAT_EXCHANGES = 1, HALO_STAT_BYTES_SENT = 2, HALO_STAT_BYTES_RECEIVED = 3, &
        HALO_STAT_MESSAGES_SENT = 4, HALO_STAT_BUFFER_BYTES = 5, HALO_STAT_COMMIT_SECONDS = 6, &
        HALO_STAT_PACK_SECONDS = 7, HALO_STAT_WAIT_SECONDS = 8, HALO_STAT_UNPACK_SECONDS = 9
end module halo_f08_constants
