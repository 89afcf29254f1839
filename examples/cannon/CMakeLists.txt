halo_optional(CBLAS "Build halo-cannon, on OpenBLAS or the CBLAS that BLA_VENDOR names")
halo_optional(SCALAPACK "Let halo-cannon time ScaLAPACK")

if(HALO_WITH_CBLAS)
  if(NOT BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR})
    find_library(HALO_CBLAS_LIBRARY openblas)
  endif()
  if(HALO_CBLAS_LIBRARY)
    set(BLAS_LIBRARIES "${HALO_CBLAS_LIBRARY}")
  else()
    find_package(BLAS QUIET)
  endif()
  find_path(HALO_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)
  if(BLAS_LIBRARIES AND HALO_CBLAS_INCLUDE_DIR)
    include(CheckFunctionExists)
    set(CMAKE_REQUIRED_LIBRARIES ${BLAS_LIBRARIES} Threads::Threads m)
    check_function_exists(cblas_zgemm HALO_CBLAS_LINKS)
    unset(CMAKE_REQUIRED_LIBRARIES)
  endif()
endif()
halo_resolve(CBLAS HALO_CBLAS_LINKS "a BLAS with cblas.h (libopenblas-dev)")

# A ScaLAPACK serves only the MPI that it was built with, so it must lie beside ours, and be of the same family.
if(HALO_WITH_SCALAPACK)
  list(GET MPI_C_LIBRARIES 0 mpi_library)
  get_filename_component(mpi_folder "${mpi_library}" DIRECTORY)
  set(family openmpi)
  if(mpi_library MATCHES "mpich")
    set(family mpich)
  endif()
  find_library(HALO_SCALAPACK_LIBRARY NAMES scalapack-${family} scalapack NO_DEFAULT_PATH
               PATHS "${mpi_folder}" "${mpi_folder}/../.." ${CMAKE_PREFIX_PATH} PATH_SUFFIXES lib lib64)
endif()
halo_resolve(SCALAPACK HALO_SCALAPACK_LIBRARY "ScaLAPACK for this MPI (libscalapack-openmpi-dev)")

if(NOT HALO_HAVE_CBLAS)
  return()
endif()

add_library(halo_cannon STATIC lib/cannon.c lib/device.c lib/failure.c lib/gpu_blas.c lib/host.c lib/kernels.c lib/layout.c
                          lib/multiply.c lib/ring.c lib/store.c)
halo_strict(halo_cannon)
target_include_directories(halo_cannon PUBLIC lib)
target_include_directories(halo_cannon SYSTEM PRIVATE "${HALO_CBLAS_INCLUDE_DIR}")
target_link_libraries(halo_cannon PUBLIC halo::halo halo_program_gpu PRIVATE ${BLAS_LIBRARIES} m)

# The parts of the program that the tests call directly.
add_library(halo_cannon_parts STATIC program/check.c program/generate.c program/market.c)
halo_strict(halo_cannon_parts)
target_include_directories(halo_cannon_parts PUBLIC program)
target_link_libraries(halo_cannon_parts PUBLIC halo_cannon)

halo_add_program(halo-cannon program/blas.c program/draft.c program/input.c program/load.c program/machine.c
                 program/main.c program/options.c program/pdgemm.c program/progress.c program/report.c program/save.c)
target_include_directories(halo-cannon SYSTEM PRIVATE "${HALO_CBLAS_INCLUDE_DIR}")
target_link_libraries(halo-cannon PRIVATE halo_cannon_parts ${BLAS_LIBRARIES} ${CMAKE_DL_LIBS})
if(HALO_HAVE_SCALAPACK)
  target_compile_definitions(halo-cannon PRIVATE CANNON_WITH_SCALAPACK)
  target_link_libraries(halo-cannon PRIVATE "${HALO_SCALAPACK_LIBRARY}")
endif()

if(HALO_BUILD_TESTS)
  add_subdirectory(tests)
endif()
