// The MPIs that are asked through their name and their environment. The simulator's shim plays the others.
#include "support/catch.hpp"
#include "support/process.hpp"

#include <cstdio>
#include <dlfcn.h>
#include <mpi.h>

extern "C" {
#include "comm/awareness.h"
#include "core/options.h"
}

using oracle::Variable;

namespace {

const char *library_name = "";

bool aware(halo_vendor vendor) {
    return halo_mpi_is_gpu_aware(vendor, HALO_SWITCH_AUTO, nullptr);
}

} // namespace

int MPI_Get_library_version(char *version, int *length) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    *length = std::snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", library_name);
    return MPI_SUCCESS;
}

TEST_CASE("Cray MPICH takes device buffers only with its switch and that vendor's library") {
    library_name = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
    const Variable on("MPICH_GPU_SUPPORT_ENABLED", "1");
    REQUIRE_FALSE(aware(HALO_VENDOR_CUDA));
    void *library = dlopen(GTL_LIBRARY, RTLD_LAZY);
    REQUIRE(library != nullptr);
    REQUIRE(aware(HALO_VENDOR_CUDA));
    REQUIRE_FALSE(aware(HALO_VENDOR_HIP));
    const Variable off("MPICH_GPU_SUPPORT_ENABLED", "0");
    REQUIRE_FALSE(aware(HALO_VENDOR_CUDA));
    dlclose(library);
}

TEST_CASE("MVAPICH2 follows one variable for each vendor") {
    library_name = "MVAPICH2 Version      :\t2.3.7";
    const Variable cuda("MV2_USE_CUDA", nullptr), rocm("MV2_USE_ROCM", "1");
    REQUIRE_FALSE(aware(HALO_VENDOR_CUDA));
    REQUIRE(aware(HALO_VENDOR_HIP));
}
