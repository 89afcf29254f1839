foreach(folder support sim core plan kernels comm transport runtime diagnostics gpu fortran message cxx programs faults
               hosts mpi
               geometry)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(moves)
add_subdirectory(updates)
add_subdirectory(sweep)
add_subdirectory(audit)
