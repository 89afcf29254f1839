foreach(folder support sim core plan kernels runtime gpu message fortran programs)
  add_subdirectory(${folder})
endforeach()
