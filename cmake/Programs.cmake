# halo_add_program(<name> <source>...): a program that is installed, with examples/common and strict warnings.
function(halo_add_program name)
  add_executable(${name} ${ARGN})
  halo_strict(${name})
  target_link_libraries(${name} PRIVATE halo_common)
  install(TARGETS ${name})
endfunction()
