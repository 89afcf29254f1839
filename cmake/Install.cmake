# The library, its headers, and the files by which other builds find them. Nothing records the prefix, so an
# installation can be moved.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/halo")

install(TARGETS halo EXPORT haloTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(NOT BUILD_SHARED_LIBS)
  set_target_properties(halo_dependencies PROPERTIES EXPORT_NAME dependencies)
  install(TARGETS halo_dependencies EXPORT haloTargets)
endif()
install(DIRECTORY include/halo "${PROJECT_BINARY_DIR}/include/halo" TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT haloTargets NAMESPACE halo:: DESTINATION "${package_dir}")
if(HALO_HAVE_FORTRAN)
  install(EXPORT haloFortranTargets NAMESPACE halo:: DESTINATION "${package_dir}")
endif()
if(HALO_BUILT_WITH_OPEN_MPI)
  set(HALO_MPI_FAMILY "Open MPI")
  set(HALO_MPI_FAMILY_MACRO OPEN_MPI)
elseif(HALO_BUILT_WITH_MPICH)
  set(HALO_MPI_FAMILY "MPICH")
  set(HALO_MPI_FAMILY_MACRO MPICH_VERSION)
endif()
configure_file(cmake/haloConfig.cmake.in package/haloConfig.cmake @ONLY)
write_basic_package_version_file(package/haloConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/haloConfig.cmake" "${PROJECT_BINARY_DIR}/package/haloConfigVersion.cmake"
        DESTINATION "${package_dir}")

# Sets `variable` to the linker flags for a list of library files, names and Threads::Threads.
function(halo_link_flags variable)
  list(TRANSFORM ARGN REPLACE "^Threads::Threads$" "-pthread")
  list(TRANSFORM ARGN REPLACE "^(/.*)/lib([^/]+)\\.(so|a)$" "-L\\1 -l\\2")
  list(TRANSFORM ARGN REPLACE "^([^-/].*)$" "-l\\1")
  list(JOIN ARGN " " flags)
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

# Installs <name>.pc. `libraries` are halo's own; what they need is added.
function(halo_install_pkg_config name description cflags libraries)
  file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  list(APPEND libraries ${MPI_C_LIBRARIES})
  if(NOT BUILD_SHARED_LIBS)
    get_target_property(dependencies halo_dependencies INTERFACE_LINK_LIBRARIES)
    list(APPEND libraries ${dependencies})
  endif()
  halo_link_flags(libs ${libraries})
  configure_file(cmake/halo.pc.in package/${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# -isystem ranks below the -I of a compiler wrapper, so another MPI's mpicc meets the error in halo/mpi.h.
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND " -isystem" OUTPUT_VARIABLE mpi_cflags)
list(FILTER mpi_cflags EXCLUDE REGEX "^ -isystem/usr/include$")
list(JOIN mpi_cflags "" mpi_cflags)
halo_install_pkg_config(halo "${PROJECT_DESCRIPTION}" "-I\${includedir}${mpi_cflags}" halo)
if(HALO_HAVE_FORTRAN)
  halo_install_pkg_config(halo-fortran "The halo_f08 module, for ${CMAKE_Fortran_COMPILER_ID} Fortran"
                          "-I\${includedir}/halo/fortran" "halo_fortran;halo")
endif()

if(HALO_IS_TOP_LEVEL)
  include(packaging/CPack.cmake)
endif()
