! The command line.
module flags
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi_f08, only: MPI_Finalize
    use halo_f08, only: halo_library_version
    use printing, only: print_line
    implicit none
    private
    public :: settings, read_flags

    type :: settings
        integer :: cells = 200, steps = 1000
        logical :: check = .false.
        character(len=:), allocatable :: omit, picture
    end type settings

    character(len=*), parameter :: nl = new_line("a")
    character(len=*), parameter :: usage = &
        "Usage: shallow_water [flags] [cells on the first axis [steps]], both 1 or more"
    character(len=*), parameter :: help = usage // nl // &
        "The fold needs an even number of cells, so an odd one is rounded up." // nl // &
        "  --check                check the ghosts before each use, and stop at a stale one" // nl // &
        "  --omit=depth|velocity  leave that update out of the time step" // nl // &
        "  --picture=FILE         draw the water's surface, as a PNG" // nl // &
        "  --help                 print this text" // nl // &
        "  --version              print the version"

contains

    ! Returns only if the program should run.
    type(settings) function read_flags(speaks) result(chosen)
        logical, intent(in) :: speaks
        character(len=:), allocatable :: text
        integer :: position, numbers
        chosen%omit = ""
        chosen%picture = ""
        do position = 1, command_argument_count()
            text = argument(position)
            if (text == "--help" .or. text == "-h") call answer(help)
            if (text == "--version") call answer("shallow_water " // halo_library_version())
        end do
        numbers = 0
        do position = 1, command_argument_count()
            text = argument(position)
            if (text == "--check") then
                chosen%check = .true.
            else if (text == "--omit=depth" .or. text == "--omit=velocity") then
                chosen%omit = text(len("--omit=") + 1:)
            else if (index(text, "--picture=") == 1) then
                chosen%picture = text(len("--picture=") + 1:)
            else
                numbers = numbers + 1
                if (numbers == 1) chosen%cells = number(text, most=huge(0) - 3)
                if (numbers == 2) chosen%steps = number(text, most=huge(0) - 1)
                if (numbers > 2) call refuse(text)
            end if
        end do

    contains

        integer function number(given, most)
            character(len=*), intent(in) :: given
            integer, intent(in) :: most
            integer :: status
            read (given, "(i32)", iostat=status) number
            if (status /= 0 .or. index(given, ",") > 0) number = 0
            if (number < 1 .or. number > most) call refuse(given)
        end function number

        subroutine answer(words)
            character(len=*), intent(in) :: words
            if (speaks) call print_line(words)
            call MPI_Finalize()
            stop
        end subroutine answer

        subroutine refuse(given)
            character(len=*), intent(in) :: given
            if (speaks) write (error_unit, "(a)") 'shallow_water: cannot use "' // given // '"' // nl // usage
            call MPI_Finalize()
            stop 2
        end subroutine refuse
    end function read_flags

    function argument(position) result(text)
        integer, intent(in) :: position
        character(len=:), allocatable :: text
        integer :: length
        call get_command_argument(position, length=length)
        allocate (character(len=length) :: text)
        call get_command_argument(position, text)
    end function argument
end module flags
