foreach(folder support sim core plan kernels comm transport runtime diagnostics gpu fortran message cxx programs faults
               hosts mpi geometry moves updates sweep audit)
  add_subdirectory(${folder})
endforeach()
