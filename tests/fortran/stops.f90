! Fails without `stat`: in a call that goes straight to C or, given an argument, in the `module` or the C `library`.
program stops
    use halo_f08, only: halo_grid, halo_grid_preview, halo_grid_update, halo_memory_alloc, halo_context
    use, intrinsic :: iso_c_binding, only: c_ptr
    implicit none
    type(halo_context) :: ctx
    type(halo_grid) :: grid
    type(c_ptr) :: address
    character(len=8) :: place
    real :: u(3)
    integer :: first(2), count(2)

    call get_command_argument(1, place)
    if (place == "library") call halo_grid_preview([4, 0], 1, 0, first, count)
    if (place == "") call halo_grid_update(grid, u, width=1)
    if (place == "module") call halo_memory_alloc(ctx, -1, address)
    print "(a)", "went on"
end program stops
