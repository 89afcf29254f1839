# The library as its users see it. TEST_SEED and TEST_CASES choose the random cases, TEST_MEMORY (host, device or
# mixed) where the arrays live, and HALO_* the options.
add_library(halo_test_contract STATIC contract.cpp)
target_link_libraries(halo_test_contract PUBLIC halo_test_oracle halo_test_catch)

halo_add_suite(test_runtime MPI LIBRARIES halo_test_contract SOURCES random_test.cpp reverse_test.cpp update_test.cpp
  geometry_test.cpp grid_test.cpp access_test.cpp handles_test.cpp mistakes_test.cpp mistakes_geometry_test.cpp
  progress_test.cpp states_test.cpp swap_test.cpp)
halo_add_suite(test_stress MPI LIBRARIES halo_test_contract SOURCES stress_test.cpp)
halo_add_suite(test_wrapped MPI INTERNAL LIBRARIES halo_test_contract halo_test_oracle
  SOURCES allocations_test.cpp no_ucx_test.cpp shared_memory_test.cpp shortage_test.cpp yield_test.cpp)
foreach(call malloc calloc realloc aligned_alloc posix_memalign mmap memfd_create fallocate dlopen sched_yield
             readlink sendmsg)
  target_link_options(test_wrapped PRIVATE LINKER:--wrap=${call})
endforeach()

# What commit and destroy run, once more, with a call in each basic block. It takes the place of the library's own.
get_target_property(counted halo_objects SOURCES)
list(FILTER counted INCLUDE REGEX "/src/(runtime/commit/[a-z_]+|transport/(connect|network|ring_memory|shm))\\.c$")
add_library(halo_test_counted_runtime OBJECT ${counted})
target_link_libraries(halo_test_counted_runtime PRIVATE halo_internal)
target_compile_definitions(halo_test_counted_runtime PRIVATE _GNU_SOURCE)
target_compile_options(halo_test_counted_runtime PRIVATE -O0 -fno-lto -fsanitize-coverage=trace-pc)
halo_add_suite(test_costs MPI INTERNAL LIBRARIES halo_test_counted_runtime halo_test_contract halo_test_oracle
  SOURCES costs_test.cpp)
target_link_options(test_costs PRIVATE LINKER:--wrap=fallocate)
halo_add_test(runtime.costs LABELS mpi COMMAND test_costs RANKS 2)

add_executable(test_after_finalize after_finalize.cpp)
set_target_properties(test_after_finalize PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(test_after_finalize PRIVATE halo_test_oracle halo::halo)

# Gives each run of the random cases seeds of its own.
set(seed 0)
macro(halo_next_cases count)
  math(EXPR seed "${seed} + 1000")
  set(cases ENVIRONMENT TEST_SEED=${seed} TEST_CASES=${count})
endmacro()

# halo_add_oracle(<name> <cases> <ranks> <key=value>...)
macro(halo_add_oracle name count ranks)
  halo_next_cases(${count})
  halo_add_test(oracle.${name} LABELS mpi COMMAND test_runtime [oracle] RANKS ${ranks} ${cases} ${ARGN})
endmacro()

set(threaded TEST_THREAD_MULTIPLE=1)
set(transports mpi shm)
halo_add_oracle(auto 10 "1;2;3;4;5;6")
halo_add_oracle(mpi 5 "1;2;3;4;5;6" HALO_TRANSPORT=mpi)
halo_add_oracle(shm 5 "1;2;3;4;5;6" HALO_TRANSPORT=shm)
if(HALO_HAVE_UCX)
  list(APPEND transports ucx)
  halo_add_oracle(ucx 5 "2;5" HALO_TRANSPORT=ucx UCX_TLS=sm,self)
  halo_add_oracle(ucx_tcp 3 3 HALO_TRANSPORT=ucx UCX_TLS=tcp)
endif()
halo_add_oracle(threads 5 2 HALO_THREADS=3)
halo_add_oracle(check 5 3 HALO_CHECK=on)
halo_add_oracle(tune 1 2 HALO_TUNE=on HALO_LOG=error)

halo_add_test(runtime.geometry LABELS mpi COMMAND test_runtime [geometry] RANKS 6)
halo_add_test(runtime.contract LABELS mpi RANKS 3
              COMMAND test_runtime [access],[handles],[mistakes],[progress],[queries],[single],[states])
halo_add_test(runtime.contract.mpi LABELS mpi COMMAND test_runtime [access],[handles],[progress] RANKS 3
              ENVIRONMENT HALO_TRANSPORT=mpi)
if(HALO_HAVE_UCX)
  halo_add_test(runtime.progress.ucx LABELS mpi COMMAND test_runtime [progress] RANKS 3
                ENVIRONMENT HALO_TRANSPORT=ucx UCX_TLS=sm,self)
  halo_add_test(runtime.standard_descriptors.ucx LABELS mpi COMMAND test_wrapped [standard] RANKS 2
                ENVIRONMENT HALO_TRANSPORT=ucx UCX_TLS=tcp)
  halo_add_test(runtime.no_ucx LABELS mpi COMMAND test_wrapped [no_ucx] RANKS 3 ENVIRONMENT UCX_TLS=sm,self)
endif()
halo_add_test(runtime.bulk.threads LABELS mpi COMMAND test_runtime [bulk] RANKS 2 ENVIRONMENT HALO_THREADS=3)
halo_add_test(runtime.shortage LABELS mpi COMMAND test_wrapped [shortage] RANKS 3)
halo_add_test(runtime.shared_memory LABELS mpi COMMAND test_wrapped [shared_memory] RANKS 3)

# Each rank in a user namespace of its own, where the system allows them. MPI must then do without /proc too.
execute_process(COMMAND unshare --map-root-user true RESULT_VARIABLE unshare_failed ERROR_QUIET)
if(NOT unshare_failed)
  halo_add_test(runtime.user_namespaces LABELS mpi RANKS 3
                COMMAND unshare --map-root-user $<TARGET_FILE:test_wrapped> [namespaces]
                ENVIRONMENT OMPI_MCA_btl=self,tcp UCX_POSIX_USE_PROC_LINK=n UCX_TLS=tcp,self)
endif()

# The interface of UCX's registration cache changes between releases. This is written for that of 1.13.
if(HALO_HAVE_UCX)
  include(CheckStructHasMember)
  set(CMAKE_REQUIRED_INCLUDES "${HALO_UCX_INCLUDE_DIR}")
  check_struct_has_member(ucs_rcache_params_t max_alignment ucs/memory/rcache.h HALO_UCX_RCACHE_FITS)
  get_filename_component(ucx_folder "${HALO_UCX_LIBRARY}" DIRECTORY)
  find_library(HALO_UCS_LIBRARY ucs HINTS "${ucx_folder}")
  mark_as_advanced(HALO_UCS_LIBRARY)
endif()
# A sanitizer takes the calls that UCX would hook.
if(HALO_UCX_RCACHE_FITS AND HALO_UCS_LIBRARY AND NOT HALO_SANITIZE)
  add_executable(test_registrations registrations.c)
  set_target_properties(test_registrations PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_include_directories(test_registrations SYSTEM PRIVATE "${HALO_UCX_INCLUDE_DIR}")
  target_compile_definitions(test_registrations PRIVATE _GNU_SOURCE)
  target_link_libraries(test_registrations PRIVATE halo::halo "${HALO_UCS_LIBRARY}")
  halo_add_test(runtime.registrations LABELS mpi COMMAND test_registrations RANKS 1)
endif()

halo_add_test(runtime.spare_core LABELS mpi COMMAND test_runtime [spare] RANKS 2 ENVIRONMENT ${threaded})
halo_add_test(runtime.yield LABELS mpi COMMAND test_wrapped [yield] RANKS 2)
string(JOIN "|" killed ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
            $<TARGET_FILE:test_wrapped> [killed])
halo_add_test(runtime.killed LABELS mpi
              COMMAND ${CMAKE_COMMAND} -DCOMMAND=${killed} -P "${CMAKE_CURRENT_SOURCE_DIR}/killed.cmake")

foreach(transport IN LISTS transports)
  set(chosen HALO_TRANSPORT=${transport})
  halo_add_oracle(progress_thread.${transport} 3 3 ${chosen} HALO_PROGRESS=thread ${threaded})
  halo_add_test(runtime.bulk.${transport} LABELS mpi COMMAND test_runtime [bulk] RANKS 2 ENVIRONMENT ${chosen})
  halo_add_test(runtime.threads.${transport} LABELS mpi COMMAND test_runtime [threads] RANKS 2
                ENVIRONMENT ${chosen} ${threaded})
  halo_add_test(runtime.crowded.${transport} LABELS mpi COMMAND test_runtime [crowded] RANKS 8 TIMEOUT 60
                ENVIRONMENT ${chosen})
  halo_add_test(runtime.allocations.${transport} LABELS mpi COMMAND test_wrapped [allocations] RANKS 2
                ENVIRONMENT ${chosen} TEST_CASES=2)
  halo_add_test(runtime.after_finalize.${transport} LABELS mpi COMMAND test_after_finalize RANKS 2
                ENVIRONMENT ${chosen} HALO_PROGRESS=thread)

  halo_add_test(stress.huge.${transport} LABELS stress COMMAND test_stress [huge] RANKS 2 ENVIRONMENT ${chosen})
  halo_add_test(stress.many.${transport} LABELS stress COMMAND test_stress [many] RANKS 2 ENVIRONMENT ${chosen})
  halo_add_test(stress.soak.${transport} LABELS stress COMMAND test_stress [soak] RANKS 3 TIMEOUT 3600
                ENVIRONMENT ${chosen})
endforeach()
halo_add_test(stress.blocks LABELS stress COMMAND test_stress [blocks] RANKS 2)
halo_add_test(stress.oracle LABELS stress COMMAND test_runtime [oracle] RANKS 4 TIMEOUT 3600
              ENVIRONMENT TEST_CASES=500)
halo_add_test(stress.wide LABELS stress COMMAND test_runtime [everything],[crowded] RANKS 64 TIMEOUT 1800
              ENVIRONMENT TEST_CASES=3)

# halo_add_gpu_oracle(<name> <cases> <ranks> <filter> <more environment, then more for halo_add_gpu_test>...)
macro(halo_add_gpu_oracle name count ranks filter)
  halo_next_cases(${count})
  halo_add_gpu_test(oracle.${name} COMMAND test_runtime ${filter} RANKS ${ranks} ${cases} ${ARGN})
endmacro()

# On the simulator each specialised kernel costs a host compile, so most runs use the table-driven one.
set(device TEST_MEMORY=device HALO_GPU_SPECIALIZE=off)
set(mixed TEST_MEMORY=mixed HALO_GPU_SPECIALIZE=off)
set(host_free HALO_HOST_FREE=on ${threaded})
halo_add_gpu_oracle(ipc 2 "1;2;4" [oracle] ${device})
halo_add_gpu_oracle(pinned_shm 2 3 [oracle] ${device} HALO_GPU_IPC=off HALO_GPU_UNPACK=peer VENDORS cuda)
halo_add_gpu_oracle(pinned_mpi 2 2 [oracle] ${device} HALO_TRANSPORT=mpi HALO_GPU_AWARE=off)
halo_add_gpu_oracle(aware 2 3 [oracle] ${device} HALO_TRANSPORT=mpi AWARE)
halo_add_gpu_oracle(mixed 2 3 [oracle] ${mixed})
halo_add_gpu_oracle(single_queue 2 2 [oracle] ${device} SIM_SINGLE_QUEUE=1 SIM_ONLY VENDORS hip)
halo_add_gpu_oracle(host_free 2 3 [oracle]~[variable] ${device} ${host_free})
halo_add_gpu_oracle(host_free_single_queue 2 2 [oracle]~[variable] ${device} ${host_free} HALO_TRANSPORT=mpi
                    SIM_SINGLE_QUEUE=1 SIM_ONLY VENDORS cuda)
halo_add_gpu_oracle(check 2 2 [oracle] ${mixed} HALO_CHECK=on VENDORS cuda)
halo_add_gpu_oracle(specialised 1 2 [specialised] TEST_MEMORY=device)
if(HALO_HAVE_UCX)
  halo_add_gpu_oracle(ucx 2 2 [oracle] ${device} HALO_TRANSPORT=ucx UCX_TLS=sm,self VENDORS cuda)
endif()
halo_add_gpu_test(runtime.allocations COMMAND test_wrapped [allocations] RANKS 2 ENVIRONMENT ${device} TEST_CASES=1)
halo_add_gpu_test(runtime.bulk VENDORS cuda COMMAND test_runtime [bulk] RANKS 2 ENVIRONMENT ${device} HALO_GPU_IPC=off)
halo_add_gpu_test(runtime.mixed_routes SIM_ONLY VENDORS cuda COMMAND test_wrapped [mixed_routes] RANKS 2)
