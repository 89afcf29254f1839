// Compiles kernel text with a vendor's real compiler, and reads the result.
#ifndef HALO_TESTS_KERNELS_CODE_HPP
#define HALO_TESTS_KERNELS_CODE_HPP

#include <string>

// The bytes of stack, spilled registers included, that the one kernel of `source` has on "sm_NN" or "gfxNNN".
int local_bytes(const std::string &architecture, const std::string &source);

// The bytes of shared memory that each of its blocks has.
int shared_bytes(const std::string &architecture, const std::string &source);

// Instructions that access global memory, in the PTX or in AMD's machine code. A wide one moves 16 bytes.
struct Accesses {
    int loads = 0, wide_loads = 0, wide_stores = 0, narrow_stores = 0;
};

Accesses count_accesses(const std::string &architecture, const std::string &source);

#endif
