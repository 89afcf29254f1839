# What the module uses of C. Handles and lists are `void *` here, and enumerations `int`: C converts them.

cdef extern from "dlpack_abi.h":
    enum: DLPACK_READ_ONLY, DLPACK_IS_COPY
    enum: DLPACK_INT, DLPACK_UINT, DLPACK_FLOAT, DLPACK_BFLOAT, DLPACK_COMPLEX, DLPACK_BOOL
    ctypedef struct dlpack_tensor:
        char *data
        int32_t ndim
        uint8_t code, bits
        uint16_t lanes
        int64_t *shape
        int64_t *strides
        uint64_t byte_offset
    ctypedef struct dlpack_versioned:
        uint32_t major
        uint64_t flags
        dlpack_tensor tensor

cdef extern from "Python.h" nogil:
    bint PY_LITTLE_ENDIAN
    unsigned long PyThread_get_thread_ident()

cdef extern from "core/interrupt.h":
    ctypedef bint c_bool "bool"
    void halo_interrupt_set(c_bool (*is_interrupted)() noexcept nogil)

cdef extern from "<halo/halo.h>" nogil:
    ctypedef size_t MPI_Comm
    ctypedef size_t MPI_Datatype
    MPI_Comm MPI_COMM_WORLD
    MPI_Datatype MPI_DATATYPE_NULL

    enum: HALO_MAX_DIMS, HALO_OK, HALO_DEPTH_ALL, HALO_COUNT_ALL, HALO_OP_NONE, HALO_OP_SUM
    enum: HALO_ERR_STATE, HALO_ERR_TIMEOUT, HALO_ERR_UNSUPPORTED, HALO_MEMORY_HOST, HALO_MEMORY_DEVICE
    enum: HALO_TYPE_BYTE, HALO_TYPE_I8, HALO_TYPE_I64, HALO_TYPE_U8, HALO_TYPE_F16, HALO_TYPE_C64
    ctypedef struct halo_view:
        void *data
        int type, memory, ndim
        int64_t extent[8]
        int64_t stride[8]
    ctypedef struct halo_stale:
        int64_t count
        int array, rank, block, patch, owner, owner_patch
        int64_t index[8]
        int64_t owner_index[8]

    const char *halo_last_error()
    void halo_collective_fail(const char *)
    const char *halo_library_version()
    const char *halo_library_describe()
    int halo_option_count()
    int halo_option_describe(int, const char **, const char **, const char **, const char **)
    int halo_view_span(halo_view *, int64_t *, int64_t *)

    int halo_context_create(MPI_Comm, const char *, void *)
    int halo_context_destroy(void *)
    int halo_context_describe(void *, const char **)
    int halo_memory_alloc(void *, size_t, int, void *)
    int halo_memory_free(void *, void *)
    int halo_message_isend(void *, halo_view *, int64_t, MPI_Datatype, int, int, MPI_Comm, void *, void *)
    int halo_message_irecv(void *, halo_view *, int64_t, MPI_Datatype, int, int, MPI_Comm, void *, void *)
    int halo_request_test(void *, int *, void *)
    int halo_request_cancel(void *)

    int halo_grid_create_ordered(void *, int, void *, void *, void *, int, void *)
    int halo_grid_create_blocks(void *, int, void *, void *, int, void *, void *, void *)
    int halo_grid_create_patches(void *, int, int, void *, void *)
    int halo_grid_create_patch_blocks(void *, int, int, void *, int, void *, void *, void *, void *)
    int halo_grid_create_pencils(void *, void *, void *, void *, void *)
    int halo_grid_add_fold(void *, int, int, int, int)
    int halo_grid_add_join(void *, int, void *, int, void *, void *)
    int halo_grid_join_cube(void *)
    int halo_grid_shape(void *, int *, int64_t *, int *)
    int halo_grid_patch_count(void *, int *)
    int halo_grid_patch_cells(void *, int, int64_t *)
    int halo_grid_block_count(void *, int *)
    int halo_grid_block(void *, int, int64_t *, int64_t *)
    int halo_grid_block_patch(void *, int, int *)
    int halo_grid_owner(void *, void *, int *)
    int halo_grid_patch_owner(void *, int, void *, int *)
    int halo_grid_add_pattern(void *, void *, int *, int *, int, void *)
    int halo_grid_destroy(void *)

    int halo_grid_update(void *, int, halo_view *, int *, int *, int, void *)
    int halo_grid_update_like(void *, int, halo_view *, void *, int, const char *, void *)
    int halo_grid_update_reverse(void *, int, halo_view *, void *, int, int, const char *, void *)
    int halo_grid_update_begin(void *, int, halo_view *, void *, int, int, const char *, void *, void *)
    int halo_update_test(void *, int *)
    int halo_update_end(void *, void *)
    int halo_grid_gather(void *, halo_view *, int *, int *, halo_view *, int, void *)
    int halo_grid_scatter(void *, halo_view *, int *, int *, halo_view *, int, void *)
    int halo_grid_gather_like(void *, halo_view *, void *, halo_view *, int, void *)
    int halo_grid_scatter_like(void *, halo_view *, void *, halo_view *, int, void *)
    int halo_grid_checksum(void *, halo_view *, int *, int *, void *, void *)
    int halo_grid_checksum_like(void *, halo_view *, void *, void *, void *)
    int halo_grid_sum(void *, halo_view *, int *, int *, void *, int, void *)
    int halo_grid_sum_like(void *, halo_view *, void *, void *, int, void *)
    int halo_grid_check_ghosts(void *, int, halo_view *, int *, int *, int, void *, halo_stale *)
    int halo_grid_check_ghosts_like(void *, int, halo_view *, void *, int, void *, halo_stale *)

    int halo_plan_create(void *, void *)
    int halo_plan_set_name(void *, const char *)
    int halo_plan_set_reverse(void *, int)
    int halo_plan_set_sweep(void *, int)
    int halo_plan_set_vector(void *, int, void *)
    int halo_plan_set_pair(void *, int, void *)
    int halo_plan_add_staggered(void *, void *, halo_view *, void *, int *, int *, int, void *)
    int halo_plan_add_like(void *, void *, halo_view *, void *, void *)
    int halo_plan_add_send(void *, halo_view *, int, int, void *)
    int halo_plan_add_recv(void *, halo_view *, int, int, void *)
    int halo_plan_add_list(void *, halo_view *, void *)
    int halo_plan_add_numbered(void *, halo_view *, int, int64_t, void *, int64_t, void *, void *)
    int halo_plan_fail(void *, const char *)
    int halo_plan_commit(void *, const char *)
    int halo_plan_describe(void *, const char **)
    int halo_plan_field(void *, int, void *)
    int halo_plan_rebind_arrays(void *, int, halo_view *, void *)
    int halo_plan_begin(void *)
    int halo_plan_start(void *, void *)
    int halo_plan_test(void *, int *)
    int halo_plan_finish(void *, void *)
    int halo_plan_exchange(void *, void *)
    int halo_plan_stat(void *, int, double *)
    int halo_plan_stat_summary(void *, int, double *, double *, double *)
    int halo_plan_destroy(void *)

    int halo_field_set_name(void *, const char *)
    int halo_field_rebind(void *, halo_view *)
    int halo_field_interior(void *, int, int64_t *, int64_t *)
    int halo_field_rim(void *, int, int *, int64_t *, int64_t *)
    int halo_field_set_depth(void *, void *, void *)
    int halo_field_add_direction(void *, void *, int, void *)
    int halo_field_set_wall(void *, int, int, int, const char *)
    int halo_field_set_patch_wall(void *, int, int, int, int, const char *)
    int halo_field_set_wall_record(void *, int, int, size_t, const char *)
    int halo_field_set_hole(void *, const char *)
    int halo_field_set_hole_record(void *, size_t, const char *)
    int halo_field_set_shared(void *, int)
    int halo_field_set_component(void *, int)
    int halo_field_set_pair_component(void *, int)
    int halo_field_set_antiperiodic(void *, int)
    int halo_field_set_zero_pivots(void *)
    int halo_field_set_source(void *, void *)
    int halo_field_set_count(void *, int64_t)
    int halo_field_count(void *, int64_t *)
    int halo_field_add_send(void *, int, int, int, int64_t, void *)
    int halo_field_add_recv(void *, int, int, int, int64_t, void *)
    int halo_field_ready(void *, int, int64_t, int64_t)
    int halo_field_await(void *, int, int64_t, int64_t)


cdef void *items(array.array numbers) noexcept:
    return NULL if numbers is None else numbers.data.as_voidptr


cdef str decoded(const char *text):
    return text.decode("utf-8", "replace")


cdef int check(int status) except -1:
    if status != HALO_OK:
        raise _errors.of_status(status, decoded(halo_last_error()))
    return 0
