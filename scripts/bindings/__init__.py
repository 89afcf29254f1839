"""The parts of scripts/fortran-interfaces."""
