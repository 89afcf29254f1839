! How the module's procedures fail: see shim/error.h.
module halo_f08_outcome
    use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_f_pointer, c_int, c_null_char, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private
    public :: refuse, refused, share_fault, settle, from_c_string, last_sentence, halo_f08_stop

    interface
        subroutine c_refuse(text) bind(C, name="halo_f08_refuse_text")
            import :: c_char
            character(kind=c_char), intent(in) :: text(*)
        end subroutine c_refuse
        type(c_ptr) function c_fault() bind(C, name="halo_f08_fault")
            import :: c_ptr
        end function c_fault
        subroutine share_fault() bind(C, name="halo_f08_share_fault")
        end subroutine share_fault
        integer(c_int) function c_conclude(name, status) bind(C, name="halo_f08_conclude")
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: status
        end function c_conclude
        type(c_ptr) function c_sentence() bind(C, name="halo_f08_sentence")
            import :: c_ptr
        end function c_sentence
        integer(c_size_t) function c_strlen(text) bind(C, name="strlen")
            import :: c_ptr, c_size_t
            type(c_ptr), value :: text
        end function c_strlen
    end interface

contains

    ! Notes a bad argument, which settle() reports.
    subroutine refuse(text)
        character(len=*), intent(in) :: text
        call c_refuse(trim(text) // c_null_char)
    end subroutine refuse

    logical function refused()
        refused = c_associated(c_fault())
    end function refused

    ! The last step of the public call `name`, whose C call, if it made one, gave `status`.
    subroutine settle(name, status, stat, errmsg)
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        character(len=*), intent(inout), optional :: errmsg
        character(len=:), allocatable :: sentence
        character(len=64) :: c_name
        integer :: outcome

        c_name = name
        c_name(len(name) + 1:len(name) + 1) = c_null_char
        outcome = c_conclude(c_name, status)
        if (present(stat)) stat = outcome
        if (outcome == 0) return
        if (.not. present(stat)) call halo_f08_stop()
        call last_sentence(sentence)
        if (present(errmsg)) errmsg = sentence
    end subroutine settle

    subroutine halo_f08_stop() bind(C, name="halo_f08_stop")
        character(len=:), allocatable :: sentence
        call last_sentence(sentence)
        write (error_unit, "(a)") sentence
        flush (error_unit)
        error stop 1
    end subroutine halo_f08_stop

    subroutine last_sentence(sentence)
        character(len=:), allocatable, intent(out) :: sentence
        call from_c_string(c_sentence(), sentence)
    end subroutine last_sentence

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
