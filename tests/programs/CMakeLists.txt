if(NOT HALO_BUILD_PROGRAMS)
  return()
endif()

halo_add_suite(test_common SOURCES cli.cpp output.cpp LIBRARIES halo_common)
halo_add_test(programs.common LABELS unit COMMAND test_common)

list(JOIN MPIEXEC_PREFLAGS " " preflags)
set(launcher "TEST_MPIEXEC=${MPIEXEC_EXECUTABLE} ${preflags} ${MPIEXEC_NUMPROC_FLAG}")
set(python "${Python3_EXECUTABLE}" -B)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(common ENVIRONMENT "${launcher}" "TEST_BIN=$<TARGET_FILE_DIR:halo-info>" "TEST_VERSION=${PROJECT_VERSION}")

halo_add_test(programs.flags LABELS mpi COMMAND ${python} "${here}/flags.py" ${common})
halo_add_test(programs.heat LABELS mpi COMMAND ${python} "${here}/heat.py" Host ${common})
halo_add_test(programs.cosine_bell LABELS mpi COMMAND ${python} "${here}/cosine_bell.py" Solution ${common})
if(HALO_HAVE_PNG)
  halo_add_test(programs.cosine_bell_picture LABELS mpi COMMAND ${python} "${here}/cosine_bell.py" Picture ${common})
  halo_add_test(programs.picture LABELS mpi COMMAND ${python} "${here}/heat.py" Picture ${common})
endif()
add_library(no_memfd MODULE no_memfd.c)
target_compile_definitions(no_memfd PRIVATE _GNU_SOURCE)
target_compile_options(no_memfd PRIVATE -fno-sanitize=all) # the launcher loads it too
target_link_options(no_memfd PRIVATE -fno-sanitize=all)
halo_add_test(programs.info LABELS mpi COMMAND ${python} "${here}/info.py" Host Warnings Split ${common}
              "TEST_NO_MEMFD=$<TARGET_FILE:no_memfd>")
halo_add_test(programs.options_page LABELS mpi
              COMMAND ${python} "${PROJECT_SOURCE_DIR}/scripts/options-page" check $<TARGET_FILE:halo-info>)
halo_add_gpu_test(programs.info COMMAND ${python} "${here}/info.py" Device ${common})
halo_add_test(programs.gpu_targets LABELS unit COMMAND ${python} "${here}/gpu_report.py" Targets ${common})
halo_add_gpu_test(programs.gpu_routes AWARE SIM_ONLY VENDORS cuda COMMAND ${python} "${here}/gpu_report.py" Routes ${common})

if(HALO_GPU_VENDORS)
  add_executable(heat_twin heat_twin.c)
  heat_target(heat_twin)
  halo_strict(heat_twin)
  set_target_properties(heat_twin PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_link_libraries(heat_twin PRIVATE halo_common halo_test_gpu)
  halo_add_gpu_test(programs.heat SIM_ONLY COMMAND ${python} "${here}/heat.py" Device ${common}
                    "TEST_HEAT=$<TARGET_FILE:heat_twin>")
endif()
foreach(vendor IN LISTS HALO_GPU_COMPILERS)
  halo_add_test(programs.heat.gpu_${vendor} LABELS gpu COMMAND ${python} "${here}/heat.py" Device ${common}
                "TEST_HEAT=$<TARGET_FILE:halo-heat-${vendor}>")
  add_dependencies(gpu_tests halo-heat-${vendor})
endforeach()
add_dependencies(gpu_tests halo-info halo-heat)
