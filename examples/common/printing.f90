! Standard output for the Fortran examples. It goes through C, because gfortran reports no error of a full disk.
module printing
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char, c_null_ptr, c_ptr
    implicit none
    private
    public :: print_line

    interface
        integer(c_int) function puts(text) bind(C)
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: text(*)
        end function puts

        integer(c_int) function fflush(file) bind(C)
            import :: c_int, c_ptr
            type(c_ptr), value :: file
        end function fflush

        subroutine c_perror(text) bind(C, name="perror")
            import :: c_char
            character(kind=c_char), intent(in) :: text(*)
        end subroutine c_perror
    end interface

contains

    subroutine print_line(text)
        character(len=*), intent(in) :: text
        if (puts(trim(text) // c_null_char) >= 0) then
            if (fflush(c_null_ptr) == 0) return
        end if
        call c_perror("cannot write to standard output" // c_null_char)
        stop 1
    end subroutine print_line
end module printing
