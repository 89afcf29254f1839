halo_add_suite(test_core INTERNAL LIBRARIES halo_test_oracle SOURCES containers_test.cpp copy_test.cpp options_test.cpp
  progress_test.cpp status_test.cpp view_test.cpp)
halo_add_test(core LABELS unit COMMAND test_core)
