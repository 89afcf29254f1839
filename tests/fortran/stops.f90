! Fails without `stat`: in a call that goes straight to C or, given any argument, in one of the module's procedures.
program stops
    use halo_f08, only: halo_grid, halo_grid_update, halo_memory_alloc, halo_context
    use, intrinsic :: iso_c_binding, only: c_ptr
    implicit none
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(c_ptr) :: address
    real :: u(3)

    if (command_argument_count() == 0) call halo_grid_update(grid, u, width=1)
    if (command_argument_count() > 0) call halo_memory_alloc(ctx, -1, address)
    print "(a)", "went on"
end program stops
