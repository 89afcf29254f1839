program main
    use harness, only: begin_tests, end_tests
    use test_constants, only: run_constants
    use test_errors, only: run_errors
    use test_geometry, only: run_geometry
    use test_passing, only: run_passing
    use test_sections, only: run_sections
    implicit none

    call begin_tests()
    call run_sections()
    call run_passing()
    call run_errors()
    call run_geometry()
    call run_constants()
    call end_tests()
end program main
