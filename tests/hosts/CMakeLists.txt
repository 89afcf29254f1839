# scripts/checks/hosts makes the hosts, and runs this on them.
halo_add_suite(test_hosts MPI LIBRARIES halo_test_contract SOURCES hosts_test.cpp)
