add_library(halo_test_catch STATIC catch.cpp)
target_include_directories(halo_test_catch PUBLIC "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(halo_test_catch PUBLIC Catch2::Catch2 MPI::MPI_C Threads::Threads)
target_compile_definitions(halo_test_catch PUBLIC HALO_CATCH_MAJOR=${Catch2_VERSION_MAJOR} OMPI_SKIP_MPICXX
                                                  MPICH_SKIP_MPICXX)
# Catch2's macros take several times as long to compile when they are optimised.
target_compile_options(halo_test_catch PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
# This one file is Catch2's own code, and the slowest of all to instrument.
if(HALO_SANITIZE)
  target_compile_options(halo_test_catch PRIVATE -fno-sanitize=all)
endif()

foreach(main main main_mpi)
  add_library(halo_test_${main} STATIC ${main}.cpp)
  target_link_libraries(halo_test_${main} PUBLIC halo_test_catch)
endforeach()

# The oracle. It sees only the public headers, and leaves linking halo to the suite.
add_library(halo_test_oracle STATIC process.cpp world.cpp oracle/add.cpp oracle/arrays.cpp oracle/buffer.cpp oracle/generate.cpp
  oracle/generate_fields.cpp oracle/generate_lists.cpp oracle/ghosts.cpp oracle/grid.cpp oracle/links.cpp
  oracle/generate_patches.cpp oracle/holders.cpp oracle/patches.cpp
  oracle/scenario.cpp oracle/trial.cpp oracle/value.cpp)
target_include_directories(halo_test_oracle PUBLIC "${PROJECT_SOURCE_DIR}/tests"
                                                   $<TARGET_PROPERTY:halo,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(halo_test_oracle PUBLIC MPI::MPI_C halo_test_gpu)
if(HALO_SANITIZE)
  target_compile_options(halo_test_oracle PRIVATE -O1)
else()
  target_compile_options(halo_test_oracle PRIVATE -O2)
endif()
