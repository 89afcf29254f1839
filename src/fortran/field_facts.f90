! What the shim knows of a field: see shim/entries.h.
module halo_f08_field_facts
    use, intrinsic :: iso_c_binding, only: c_int
    use halo_f08_types, only: halo_field
    implicit none
    private
    public :: field_axes, field_datatype, spoil

    interface
        integer(c_int) function field_axes(field) bind(C, name="halo_f08_field_axes")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function field_axes
        integer(c_int) function field_datatype(field) bind(C, name="halo_f08_field_datatype")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function field_datatype
        integer(c_int) function spoil(field) bind(C, name="halo_f08_field_spoil")
            import :: c_int, halo_field
            type(halo_field), intent(in) :: field
        end function spoil
    end interface
end module halo_f08_field_facts
