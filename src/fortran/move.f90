!> Moving whole arrays from one split to another.
module halo_f08_move
    use halo_f08_c_library, only: c_field_set_source
    use halo_f08_outcome, only: enter, settle
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: halo_field_set_source

contains

    !> Fills all of `field`, its cells and its ghosts, from the own cells of `source`, on every rank alike.
    subroutine halo_field_set_source(field, source, stat, errmsg)
        type(halo_field), intent(in) :: field, source
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        call enter()
        call settle("halo_field_set_source", c_field_set_source(field%handle, source%handle), stat, errmsg)
    end subroutine halo_field_set_source

end module halo_f08_move
