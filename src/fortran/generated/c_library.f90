! Generated from the C headers by scripts/fortran-interfaces. Do not edit.

!> The C library, for the module's procedures: `c_X` is `halo_X`.
module halo_f08_c_library
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_ptr, c_size_t
    implicit none
    public
    private :: c_char, c_double, c_int, c_int64_t, c_ptr, c_size_t

    interface
        integer(c_int) function c_context_destroy(ctx) bind(C, name="halo_context_destroy")
            import :: c_int, c_ptr
            type(c_ptr), value :: ctx
        end function c_context_destroy

        integer(c_int) function c_context_describe(ctx, text) bind(C, name="halo_context_describe")
            import :: c_int, c_ptr
            type(c_ptr), value :: ctx
            type(c_ptr), intent(inout) :: text
        end function c_context_describe

        integer(c_int) function c_memory_alloc(ctx, bytes, memory, data) bind(C, name="halo_memory_alloc")
            import :: c_int, c_ptr, c_size_t
            type(c_ptr), value :: ctx
            integer(c_size_t), value :: bytes
            integer(c_int), value :: memory
            type(c_ptr), intent(inout) :: data
        end function c_memory_alloc

        integer(c_int) function c_memory_free(ctx, data) bind(C, name="halo_memory_free")
            import :: c_int, c_ptr
            type(c_ptr), value :: ctx, data
        end function c_memory_free

        integer(c_int) function c_field_set_name(field, name) bind(C, name="halo_field_set_name")
            import :: c_char, c_int, c_ptr
            type(c_ptr), value :: field
            character(kind=c_char), intent(in) :: name(*)
        end function c_field_set_name

        integer(c_int) function c_field_interior(field, block, first, count) bind(C, name="halo_field_interior")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: block
            integer(c_int64_t), intent(inout) :: first(*), count(*)
        end function c_field_interior

        integer(c_int) function c_field_rim(field, block, nboxes, first, count) bind(C, name="halo_field_rim")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: block
            integer(c_int), intent(inout) :: nboxes
            integer(c_int64_t), intent(inout) :: first(*), count(*)
        end function c_field_rim

        integer(c_int) function c_field_set_depth(field, lo, hi) bind(C, name="halo_field_set_depth")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), intent(in) :: lo(*), hi(*)
        end function c_field_set_depth

        integer(c_int) function c_field_add_direction(field, direction, ncomponents, components) &
            bind(C, name="halo_field_add_direction")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), intent(in) :: direction(*)
            integer(c_int), value :: ncomponents
            type(c_ptr), value :: components
        end function c_field_add_direction

        integer(c_int) function c_field_set_wall(field, axis, side, wall, value) bind(C, name="halo_field_set_wall")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: axis, side, wall
            integer(c_int64_t), intent(in) :: value(*)
        end function c_field_set_wall

        integer(c_int) function c_field_set_hole(field, value) bind(C, name="halo_field_set_hole")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int64_t), intent(in) :: value(*)
        end function c_field_set_hole

        integer(c_int) function c_field_set_wall_record(field, axis, side, bytes, record) &
            bind(C, name="halo_field_set_wall_record")
            import :: c_int, c_int64_t, c_ptr, c_size_t
            type(c_ptr), value :: field
            integer(c_int), value :: axis, side
            integer(c_size_t), value :: bytes
            integer(c_int64_t), intent(in) :: record(*)
        end function c_field_set_wall_record

        integer(c_int) function c_field_set_hole_record(field, bytes, record) &
            bind(C, name="halo_field_set_hole_record")
            import :: c_int, c_int64_t, c_ptr, c_size_t
            type(c_ptr), value :: field
            integer(c_size_t), value :: bytes
            integer(c_int64_t), intent(in) :: record(*)
        end function c_field_set_hole_record

        integer(c_int) function c_field_set_shared(field, shared) bind(C, name="halo_field_set_shared")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: shared
        end function c_field_set_shared

        integer(c_int) function c_field_set_component(field, axis) bind(C, name="halo_field_set_component")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: axis
        end function c_field_set_component

        integer(c_int) function c_field_set_antiperiodic(field, axis) bind(C, name="halo_field_set_antiperiodic")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: axis
        end function c_field_set_antiperiodic

        integer(c_int) function c_field_set_zero_pivots(field) bind(C, name="halo_field_set_zero_pivots")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
        end function c_field_set_zero_pivots

        integer(c_int) function c_field_set_count(field, count) bind(C, name="halo_field_set_count")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int64_t), value :: count
        end function c_field_set_count

        integer(c_int) function c_field_count(field, count) bind(C, name="halo_field_count")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int64_t), intent(inout) :: count
        end function c_field_count

        integer(c_int) function c_grid_create(ctx, ndim, cells, periodic, ranks, grid) &
            bind(C, name="halo_grid_create")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int), value :: ndim
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), intent(in) :: periodic(*), ranks(*)
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create

        integer(c_int) function c_grid_create_ordered(ctx, ndim, cells, periodic, ranks, order, grid) &
            bind(C, name="halo_grid_create_ordered")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int), value :: ndim
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), intent(in) :: periodic(*), ranks(*)
            integer(c_int), value :: order
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create_ordered

        integer(c_int) function c_grid_create_blocks(ctx, ndim, cells, periodic, nblocks, first, count, grid) &
            bind(C, name="halo_grid_create_blocks")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int), value :: ndim
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), intent(in) :: periodic(*)
            integer(c_int), value :: nblocks
            integer(c_int64_t), intent(in) :: first(*), count(*)
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create_blocks

        integer(c_int) function c_grid_add_fold(grid, axis, side, along, pivot) bind(C, name="halo_grid_add_fold")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: axis, side, along, pivot
        end function c_grid_add_fold

        integer(c_int) function c_grid_shape(grid, ndim, cells, periodic) bind(C, name="halo_grid_shape")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), intent(inout) :: ndim
            integer(c_int64_t), intent(inout) :: cells(*)
            integer(c_int), intent(inout) :: periodic(*)
        end function c_grid_shape

        integer(c_int) function c_grid_block_count(grid, nblocks) bind(C, name="halo_grid_block_count")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), intent(inout) :: nblocks
        end function c_grid_block_count

        integer(c_int) function c_grid_block(grid, block, first, count) bind(C, name="halo_grid_block")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: block
            integer(c_int64_t), intent(inout) :: first(*), count(*)
        end function c_grid_block

        integer(c_int) function c_grid_owner(grid, cell, rank) bind(C, name="halo_grid_owner")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int64_t), intent(in) :: cell(*)
            integer(c_int), intent(inout) :: rank
        end function c_grid_owner

        integer(c_int) function c_grid_preview(ndim, cells, periodic, ranks, order, nranks, ranks_per_node, rank, &
            first, count) bind(C, name="halo_grid_preview")
            import :: c_int, c_int64_t
            integer(c_int), value :: ndim
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), intent(in) :: periodic(*), ranks(*)
            integer(c_int), value :: order, nranks, ranks_per_node, rank
            integer(c_int64_t), intent(inout) :: first(*), count(*)
        end function c_grid_preview

        integer(c_int) function c_grid_destroy(grid) bind(C, name="halo_grid_destroy")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
        end function c_grid_destroy

        type(c_ptr) function c_last_error() bind(C, name="halo_last_error")
            import :: c_ptr
        end function c_last_error

        integer(c_int) function c_error_count_from(first) bind(C, name="halo_error_count_from")
            import :: c_int
            integer(c_int), value :: first
        end function c_error_count_from

        subroutine c_collective_fail(reason) bind(C, name="halo_collective_fail")
            import :: c_char
            character(kind=c_char), intent(in) :: reason(*)
        end subroutine c_collective_fail

        type(c_ptr) function c_status_name(status) bind(C, name="halo_status_name")
            import :: c_int, c_ptr
            integer(c_int), value :: status
        end function c_status_name

        integer(c_size_t) function c_datatype_size(type) bind(C, name="halo_datatype_size")
            import :: c_int, c_size_t
            integer(c_int), value :: type
        end function c_datatype_size

        type(c_ptr) function c_library_version() bind(C, name="halo_library_version")
            import :: c_ptr
        end function c_library_version

        type(c_ptr) function c_library_describe() bind(C, name="halo_library_describe")
            import :: c_ptr
        end function c_library_describe

        integer(c_int) function c_option_count() bind(C, name="halo_option_count")
            import :: c_int
        end function c_option_count

        integer(c_int) function c_option_describe(index, key, initial, values, meaning) &
            bind(C, name="halo_option_describe")
            import :: c_int, c_ptr
            integer(c_int), value :: index
            type(c_ptr), intent(inout) :: key, initial, values, meaning
        end function c_option_describe

        integer(c_int) function c_field_add_send(field, peer, tag, index_type, count, indices) &
            bind(C, name="halo_field_add_send")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: peer, tag, index_type
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(in) :: indices(*)
        end function c_field_add_send

        integer(c_int) function c_field_add_recv(field, peer, tag, index_type, count, indices) &
            bind(C, name="halo_field_add_recv")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: peer, tag, index_type
            integer(c_int64_t), value :: count
            integer(c_int64_t), intent(in) :: indices(*)
        end function c_field_add_recv

        integer(c_int) function c_request_cancel(request) bind(C, name="halo_request_cancel")
            import :: c_int, c_ptr
            type(c_ptr), value :: request
        end function c_request_cancel

        integer(c_int) function c_field_set_source(field, source) bind(C, name="halo_field_set_source")
            import :: c_int, c_ptr
            type(c_ptr), value :: field, source
        end function c_field_set_source

        integer(c_int) function c_grid_create_pencils(ctx, cells, periodic, ranks, pencils) &
            bind(C, name="halo_grid_create_pencils")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), intent(in) :: periodic(*), ranks(*)
            type(c_ptr), intent(inout) :: pencils(*)
        end function c_grid_create_pencils

        integer(c_int) function c_grid_create_patches(ctx, ndim, npatches, cells, grid) &
            bind(C, name="halo_grid_create_patches")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int), value :: ndim, npatches
            integer(c_int64_t), intent(in) :: cells(*)
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create_patches

        integer(c_int) function c_grid_create_patch_blocks(ctx, ndim, npatches, cells, nblocks, patch, first, count, &
            grid) bind(C, name="halo_grid_create_patch_blocks")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int), value :: ndim, npatches
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), value :: nblocks
            integer(c_int), intent(in) :: patch(*)
            integer(c_int64_t), intent(in) :: first(*), count(*)
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create_patch_blocks

        integer(c_int) function c_grid_add_join(grid, patch, range, donor, donor_range, transform) &
            bind(C, name="halo_grid_add_join")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: patch
            integer(c_int64_t), intent(in) :: range(*)
            integer(c_int), value :: donor
            integer(c_int64_t), intent(in) :: donor_range(*)
            integer(c_int), intent(in) :: transform(*)
        end function c_grid_add_join

        integer(c_int) function c_grid_create_cube(ctx, n, grid) bind(C, name="halo_grid_create_cube")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: ctx
            integer(c_int64_t), value :: n
            type(c_ptr), intent(inout) :: grid
        end function c_grid_create_cube

        integer(c_int) function c_grid_join_cube(grid) bind(C, name="halo_grid_join_cube")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
        end function c_grid_join_cube

        integer(c_int) function c_grid_patch_count(grid, npatches) bind(C, name="halo_grid_patch_count")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), intent(inout) :: npatches
        end function c_grid_patch_count

        integer(c_int) function c_grid_patch_cells(grid, patch, cells) bind(C, name="halo_grid_patch_cells")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: patch
            integer(c_int64_t), intent(inout) :: cells(*)
        end function c_grid_patch_cells

        integer(c_int) function c_grid_block_patch(grid, block, patch) bind(C, name="halo_grid_block_patch")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: block
            integer(c_int), intent(inout) :: patch
        end function c_grid_block_patch

        integer(c_int) function c_grid_patch_owner(grid, patch, cell, rank) bind(C, name="halo_grid_patch_owner")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), value :: patch
            integer(c_int64_t), intent(in) :: cell(*)
            integer(c_int), intent(inout) :: rank
        end function c_grid_patch_owner

        integer(c_int) function c_grid_preview_patches(ndim, npatches, cells, nranks, rank, nblocks, patch, first, &
            count) bind(C, name="halo_grid_preview_patches")
            import :: c_int, c_int64_t
            integer(c_int), value :: ndim, npatches
            integer(c_int64_t), intent(in) :: cells(*)
            integer(c_int), value :: nranks, rank
            integer(c_int), intent(inout) :: nblocks, patch(*)
            integer(c_int64_t), intent(inout) :: first(*), count(*)
        end function c_grid_preview_patches

        integer(c_int) function c_plan_set_pair(plan, count, components) bind(C, name="halo_plan_set_pair")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: count
            type(c_ptr), intent(in) :: components(*)
        end function c_plan_set_pair

        integer(c_int) function c_field_set_pair_component(field, axis) bind(C, name="halo_field_set_pair_component")
            import :: c_int, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: axis
        end function c_field_set_pair_component

        integer(c_int) function c_field_set_patch_wall(field, patch, axis, side, wall, value) &
            bind(C, name="halo_field_set_patch_wall")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: patch, axis, side, wall
            integer(c_int64_t), intent(in) :: value(*)
        end function c_field_set_patch_wall

        integer(c_int) function c_grid_add_pattern(grid, points, lo, hi, stencil, pattern) &
            bind(C, name="halo_grid_add_pattern")
            import :: c_int, c_ptr
            type(c_ptr), value :: grid
            integer(c_int), intent(in) :: points(*), lo(*), hi(*)
            integer(c_int), value :: stencil
            type(c_ptr), intent(inout) :: pattern
        end function c_grid_add_pattern

        integer(c_int) function c_update_test(update, done) bind(C, name="halo_update_test")
            import :: c_int, c_ptr
            type(c_ptr), value :: update
            integer(c_int), intent(inout) :: done
        end function c_update_test

        integer(c_int) function c_update_end(update, stream) bind(C, name="halo_update_end")
            import :: c_int, c_ptr
            type(c_ptr), value :: update, stream
        end function c_update_end

        integer(c_int) function c_plan_create(ctx, plan) bind(C, name="halo_plan_create")
            import :: c_int, c_ptr
            type(c_ptr), value :: ctx
            type(c_ptr), intent(inout) :: plan
        end function c_plan_create

        integer(c_int) function c_plan_set_name(plan, name) bind(C, name="halo_plan_set_name")
            import :: c_char, c_int, c_ptr
            type(c_ptr), value :: plan
            character(kind=c_char), intent(in) :: name(*)
        end function c_plan_set_name

        integer(c_int) function c_plan_set_vector(plan, count, components) bind(C, name="halo_plan_set_vector")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: count
            type(c_ptr), intent(in) :: components(*)
        end function c_plan_set_vector

        integer(c_int) function c_plan_set_reverse(plan, op) bind(C, name="halo_plan_set_reverse")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: op
        end function c_plan_set_reverse

        integer(c_int) function c_plan_fail(plan, reason) bind(C, name="halo_plan_fail")
            import :: c_char, c_int, c_ptr
            type(c_ptr), value :: plan
            character(kind=c_char), intent(in) :: reason(*)
        end function c_plan_fail

        integer(c_int) function c_plan_commit(plan, options) bind(C, name="halo_plan_commit")
            import :: c_char, c_int, c_ptr
            type(c_ptr), value :: plan
            character(kind=c_char), intent(in) :: options(*)
        end function c_plan_commit

        integer(c_int) function c_plan_describe(plan, text) bind(C, name="halo_plan_describe")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            type(c_ptr), intent(inout) :: text
        end function c_plan_describe

        integer(c_int) function c_plan_field_count(plan, count) bind(C, name="halo_plan_field_count")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), intent(inout) :: count
        end function c_plan_field_count

        integer(c_int) function c_plan_field(plan, index, field) bind(C, name="halo_plan_field")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: index
            type(c_ptr), intent(inout) :: field
        end function c_plan_field

        integer(c_int) function c_plan_start(plan, stream) bind(C, name="halo_plan_start")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan, stream
        end function c_plan_start

        integer(c_int) function c_plan_test(plan, done) bind(C, name="halo_plan_test")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), intent(inout) :: done
        end function c_plan_test

        integer(c_int) function c_plan_finish(plan, stream) bind(C, name="halo_plan_finish")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan, stream
        end function c_plan_finish

        integer(c_int) function c_plan_exchange(plan, stream) bind(C, name="halo_plan_exchange")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan, stream
        end function c_plan_exchange

        integer(c_int) function c_plan_stat(plan, stat, value) bind(C, name="halo_plan_stat")
            import :: c_double, c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: stat
            real(c_double), intent(inout) :: value
        end function c_plan_stat

        integer(c_int) function c_plan_stat_summary(plan, stat, min, mean, max) bind(C, name="halo_plan_stat_summary")
            import :: c_double, c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: stat
            real(c_double), intent(inout) :: min, mean, max
        end function c_plan_stat_summary

        integer(c_int) function c_plan_destroy(plan) bind(C, name="halo_plan_destroy")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
        end function c_plan_destroy

        integer(c_int) function c_plan_set_sweep(plan, axis) bind(C, name="halo_plan_set_sweep")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
            integer(c_int), value :: axis
        end function c_plan_set_sweep

        integer(c_int) function c_plan_begin(plan) bind(C, name="halo_plan_begin")
            import :: c_int, c_ptr
            type(c_ptr), value :: plan
        end function c_plan_begin

        integer(c_int) function c_field_ready(field, block, first, count) bind(C, name="halo_field_ready")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: block
            integer(c_int64_t), value :: first, count
        end function c_field_ready

        integer(c_int) function c_field_await(field, block, first, count) bind(C, name="halo_field_await")
            import :: c_int, c_int64_t, c_ptr
            type(c_ptr), value :: field
            integer(c_int), value :: block
            integer(c_int64_t), value :: first, count
        end function c_field_await
    end interface
end module halo_f08_c_library
