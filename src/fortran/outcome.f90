! How the module's procedures fail: see shim/error.h.
module halo_f08_outcome
    use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_f_pointer, c_int, c_null_char, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64
    use halo_f08_c_shim, only: enter => shim_enter, shim_conclude, shim_fault, shim_last_error, shim_refuse_text
    implicit none
    private
    public :: enter, refuse, refused, settle, from_c_string, last_error, halo_f08_stop

    interface
        integer(c_size_t) function c_strlen(text) bind(C, name="strlen")
            import :: c_ptr, c_size_t
            type(c_ptr), value :: text
        end function c_strlen
    end interface

contains

    ! Notes a bad argument, which settle() reports.
    subroutine refuse(text)
        character(len=*), intent(in) :: text
        call shim_refuse_text(trim(text) // c_null_char)
    end subroutine refuse

    logical function refused()
        refused = c_associated(shim_fault())
    end function refused

    ! The last step of the public call `name`, whose C call, if it made one, gave `status`.
    subroutine settle(name, status, stat, errmsg)
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: status
        class(*), intent(inout), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        character(len=:), allocatable :: message
        character(len=64) :: c_name
        integer :: outcome

        c_name = name
        c_name(len(name) + 1:len(name) + 1) = c_null_char
        outcome = shim_conclude(c_name, status)
        if (present(stat)) then
            select type (stat)
            type is (integer(int32))
                stat = outcome
            type is (integer(int64))
                stat = outcome
            class default
                call refuse("`stat` must be an integer of 32 or 64 bits")
                outcome = shim_conclude(c_name, 0_c_int)
                call halo_f08_stop()
            end select
        end if
        if (outcome == 0) return
        if (.not. present(stat)) call halo_f08_stop()
        call last_error(message)
        if (present(errmsg)) errmsg = message
    end subroutine settle

    subroutine halo_f08_stop() bind(C, name="halo_f08_stop")
        character(len=:), allocatable :: message
        call last_error(message)
        write (error_unit, "(a)") message
        flush (error_unit)
        error stop 1
    end subroutine halo_f08_stop

    subroutine last_error(message)
        character(len=:), allocatable, intent(out) :: message
        call from_c_string(shim_last_error(), message)
    end subroutine last_error

    ! A null address gives an empty text.
    subroutine from_c_string(address, text)
        type(c_ptr), intent(in) :: address
        character(len=:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i, length

        length = 0
        if (c_associated(address)) length = int(c_strlen(address))
        allocate (character(len=length) :: text)
        if (length > 0) call c_f_pointer(address, letters, [length])
        do i = 1, length
            text(i:i) = letters(i)
        end do
    end subroutine from_c_string
end module halo_f08_outcome
