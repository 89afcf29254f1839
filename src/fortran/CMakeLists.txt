if(NOT HALO_HAVE_FORTRAN)
  return()
endif()

set(module_sources
  arguments.f90 axes.f90 context.F90 element.f90 field.f90 field_query.f90 grid.f90 grid_query.f90 halo_f08.f90
  library.f90 move.f90 outcome.f90 patches.f90 plan.f90 request.f90 sweep.f90 types.f90 update_query.f90 view.f90
  generated/c_library.f90 generated/c_shim.f90 generated/constants.f90)
set(shim_sources
  shim/array.c shim/audit.c shim/binding.c shim/context.c shim/descriptor.c shim/descriptor_type.c shim/error.c
  shim/face.c shim/gather.c shim/ghosts.c shim/grid.c shim/layout.c shim/match.c shim/message.c shim/message_entries.c
  shim/mpi_arguments.c shim/plan.c shim/request.c shim/run.c shim/update.c shim/view.c)
set(sources_with_descriptors
  integers.f90
  generated/arrays.F90 generated/audit.F90 generated/c_descriptors.f90 generated/gather.F90 generated/message.F90
  generated/update.F90
  shim/integers.c)
set(sources_without_descriptors
  plain.f90 plain_audit.f90 plain_descriptor.f90 plain_gather.f90 plain_integers.f90 plain_message.F90
  plain_update.f90
  generated/c_plain.f90)

# Without descriptors there is no type(*) either, so the module is built from copies whose indices are class(*).
function(halo_add_plain_copies target)
  foreach(source IN LISTS module_sources)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(REGEX REPLACE "type\\(\\*\\)(, contiguous)?" "class(*)" text "${text}")
    file(CONFIGURE OUTPUT plain/${source} CONTENT "@text@" @ONLY)
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/plain/${source}")
  endforeach()
endfunction()

function(halo_add_fortran_library target descriptors)
  add_library(${target} ${ARGN} ${shim_sources})
  if(descriptors)
    target_sources(${target} PRIVATE ${module_sources} ${sources_with_descriptors})
  else()
    target_sources(${target} PRIVATE ${sources_without_descriptors})
    halo_add_plain_copies(${target})
  endif()
  set(gnu_16 "$<AND:$<Fortran_COMPILER_ID:GNU>,$<VERSION_GREATER_EQUAL:$<Fortran_COMPILER_VERSION>,16>>")
  target_compile_definitions(${target} PRIVATE HALO_FORTRAN_LOSES_EXPRESSIONS=${gnu_16})
  halo_strict(${target})
  halo_strict_fortran(${target})
  get_target_property(modules ${target} Fortran_MODULE_DIRECTORY)
  file(MAKE_DIRECTORY "${modules}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE HALO_FORTRAN_DESCRIPTORS=$<BOOL:${descriptors}>
                                               HALO_FORTRAN_MPI_F08=$<BOOL:${HALO_FORTRAN_MPI_F08}>)
  target_include_directories(${target} PRIVATE .. PUBLIC "$<BUILD_INTERFACE:${modules}>")
  target_include_directories(${target} SYSTEM PRIVATE "${HALO_FORTRAN_BINDING_DIR}")
  target_link_libraries(${target} PUBLIC halo::halo)
  if(HALO_FORTRAN_LINKS_MPI)
    target_link_libraries(${target} PUBLIC MPI::MPI_Fortran)
  endif()
endfunction()

halo_add_fortran_library(halo_fortran ${HALO_FORTRAN_DESCRIPTORS})
add_library(halo::fortran ALIAS halo_fortran)
set_target_properties(halo_fortran PROPERTIES
  EXPORT_NAME fortran VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(HALO_INSTALL)
  set(module_dir "${CMAKE_INSTALL_INCLUDEDIR}/halo/fortran")
  install(TARGETS halo_fortran EXPORT haloFortranTargets INCLUDES DESTINATION "${module_dir}")
  install(DIRECTORY "$<TARGET_PROPERTY:halo_fortran,Fortran_MODULE_DIRECTORY>/" DESTINATION "${module_dir}"
          FILES_MATCHING PATTERN "*.mod")
endif()

# What a compiler without descriptors gets, so that the tests cover it with any compiler.
if(HALO_BUILD_TESTS)
  halo_add_fortran_library(halo_fortran_plain OFF STATIC EXCLUDE_FROM_ALL)
endif()
