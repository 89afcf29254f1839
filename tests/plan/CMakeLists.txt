add_library(halo_test_world OBJECT world.cpp loads.cpp)
target_link_libraries(halo_test_world PUBLIC halo_test_main halo_internal)

halo_add_suite(test_plan INTERNAL SOURCES grids.cpp faces.cpp mistakes.cpp overlap.cpp scale.cpp
               LIBRARIES halo_test_world)
halo_add_suite(test_plan_patches INTERNAL SOURCES patches.cpp LIBRARIES halo_test_world)
halo_add_test(plan.patches LABELS unit COMMAND test_plan_patches)
halo_add_test(plan LABELS unit COMMAND test_plan)
halo_add_test(plan.stress LABELS stress COMMAND test_plan "[stress]" TIMEOUT 1200)

# The planner and its letters once more, with a call in each basic block. They take the place of the library's own.
get_target_property(counted halo_objects SOURCES)
list(FILTER counted INCLUDE REGEX "/src/(plan/[a-z_/]+|core/(drafts|mail|sort))\\.c$")
add_library(halo_test_counted OBJECT ${counted})
target_link_libraries(halo_test_counted PRIVATE halo_internal)
target_compile_options(halo_test_counted PRIVATE -O0 -fno-lto -fsanitize-coverage=trace-pc)

halo_add_suite(test_plan_growth INTERNAL SOURCES growth.cpp LIBRARIES halo_test_world halo_test_counted)
target_link_options(test_plan_growth PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=memmove)
halo_add_test(plan.growth LABELS unit COMMAND test_plan_growth)
halo_add_test(plan.growth_stress LABELS stress COMMAND test_plan_growth "[stress]")

halo_add_test(plan.no_all_to_all LABELS unit COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${PROJECT_SOURCE_DIR}/src"
              -P "${CMAKE_CURRENT_SOURCE_DIR}/no_all_to_all.cmake")

halo_add_test(plan.layers LABELS unit COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/layers.py"
              "${PROJECT_SOURCE_DIR}/scripts/check-layers")
