!> halo from Fortran. This is the only module that programs use; it holds the public names of those below.
!!
!! Every C function has a twin of the same name. Axes, cells, blocks, fields and entries count from 1; ranks and tags
!! are MPI's. Every call that can fail takes `stat` and `errmsg`, and without `stat` a failure stops the program with
!! the message. Numbers and logicals are declared `type(*)` or `class(*)`, so that they may have 32 or 64 bits.
module halo_f08
    use halo_f08_arrays
    use halo_f08_audit
    use halo_f08_constants
    use halo_f08_context
    use halo_f08_field
    use halo_f08_field_query
    use halo_f08_gather
    use halo_f08_grid
    use halo_f08_grid_query
    use halo_f08_library
    use halo_f08_message
    use halo_f08_move
    use halo_f08_patches
    use halo_f08_plan
    use halo_f08_request
    use halo_f08_sweep
    use halo_f08_types
    use halo_f08_update
    use halo_f08_update_query
    use halo_f08_view
    implicit none
    public
end module halo_f08
