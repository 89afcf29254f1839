add_executable(sum_bench main.c plain.c)
halo_strict(sum_bench)
set_source_files_properties(plain.c PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(sum_bench PRIVATE halo_common m)
