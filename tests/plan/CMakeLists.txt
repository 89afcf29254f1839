halo_add_suite(test_plan INTERNAL SOURCES world.cpp grids.cpp faces.cpp mistakes.cpp overlap.cpp scale.cpp)
halo_add_test(plan LABELS unit COMMAND test_plan)
halo_add_test(plan.stress LABELS stress COMMAND test_plan "[stress]" TIMEOUT 1200)
