# scripts/checks/ring also runs this under ThreadSanitizer and on arm64, and checks the models in ring.pml and signal.pml.
add_executable(test_ring ring_test.c)
set_target_properties(test_ring PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_compile_definitions(test_ring PRIVATE _GNU_SOURCE)
target_link_libraries(test_ring PRIVATE halo_internal)
halo_add_test(ring LABELS unit COMMAND test_ring)
