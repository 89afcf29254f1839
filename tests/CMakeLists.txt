foreach(folder support sim core plan kernels comm transport runtime diagnostics gpu message fortran programs)
  add_subdirectory(${folder})
endforeach()
