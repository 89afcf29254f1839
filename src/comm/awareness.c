#include "comm/awareness.h"

#include "comm/mpi_calls.h"
#include "core/options.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MPICH_QUERY_CUDA = 0, MPICH_QUERY_HIP = 2 };

typedef int open_mpi_query(void);
typedef int mpich_query(int kind, int *supported);

/* ISO C has no cast from an object pointer to a function pointer. */
static bool find(const char *name, void *function) {
    void *symbol = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

static bool switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) > 0;
}

static bool switched_off(const char *variable) {
    const char *value = getenv(variable);
    return value && (!strcmp(value, "0") || !strcasecmp(value, "false") || !strcasecmp(value, "no"));
}

static bool library_is(const char *name) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    return MPI_Get_library_version(version, &length) == MPI_SUCCESS && strcasestr(version, name);
}

static int has_name(struct dl_phdr_info *library, size_t size, void *name) {
    (void)size;
    return strstr(library->dlpi_name, name) != NULL;
}

static bool is_loaded(const char *name) {
    return dl_iterate_phdr(has_name, (void *)name) != 0;
}

/* UCX loads the modules that it has when it starts. A list of components that starts with ^ excludes them. */
static bool may_use_ucx_without(const char *module) {
    const char *chosen = getenv("OMPI_MCA_pml");
    if (chosen && *chosen && (*chosen == '^') == (strstr(chosen, "ucx") != NULL)) return false;
    return is_loaded("libucp.so") && !is_loaded(module);
}

static bool ask(halo_vendor vendor, const char **reason) {
    const bool cuda = vendor == HALO_VENDOR_CUDA;
    if (library_is("Cray MPICH")) {
        *reason = "Cray MPICH needs MPICH_GPU_SUPPORT_ENABLED=1 and its GTL library";
        void *library = dlopen(cuda ? "libmpi_gtl_cuda.so.0" : "libmpi_gtl_hsa.so.0", RTLD_LAZY | RTLD_NOLOAD);
        if (library) (void)dlclose(library);
        return library && switched_on("MPICH_GPU_SUPPORT_ENABLED");
    }
    if (library_is("MVAPICH2")) {
        *reason = "MVAPICH2 follows MV2_USE_CUDA and MV2_USE_ROCM";
        return switched_on(cuda ? "MV2_USE_CUDA" : "MV2_USE_ROCM");
    }
    /* Open MPI's queries speak for itself, and not for the UCX that it hands the buffers to. */
    if (library_is("Open MPI") && may_use_ucx_without(cuda ? "libuct_cuda.so" : "libuct_rocm.so")) {
        *reason = "Open MPI may send through a UCX that has no module for this GPU; gpu_aware=on overrides";
        return false;
    }
    /* MPICH's wrappers for Open MPI's queries can assert, so its own query comes first. */
    mpich_query *mpich;
    if (find("MPIX_GPU_query_support", &mpich)) {
        int supported = 0;
        const bool answered = mpich(cuda ? MPICH_QUERY_CUDA : MPICH_QUERY_HIP, &supported) == MPI_SUCCESS;
        *reason = answered ? "MPIX_GPU_query_support says so" : "MPIX_GPU_query_support failed";
        return answered && supported == 1;
    }
    /* Open MPI 4's query tells how it was built, not whether that was switched off. */
    if (cuda && (switched_off("OMPI_MCA_opal_cuda_support") || switched_off("OMPI_MCA_mpi_cuda_support"))) {
        *reason = "the environment switches Open MPI's CUDA support off";
        return false;
    }
    open_mpi_query *open_mpi;
    if (find(cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support", &open_mpi)) {
        *reason = cuda ? "MPIX_Query_cuda_support says so" : "MPIX_Query_rocm_support says so";
        return open_mpi() == 1;
    }
    *reason = "this MPI cannot be asked; gpu_aware=on overrides";
    return false;
}

bool halo_mpi_is_gpu_aware(halo_vendor vendor, int option, const char **reason) {
    const char *why = "the option gpu_aware says so";
    const bool aware = option == HALO_SWITCH_AUTO ? ask(vendor, &why) : option == HALO_SWITCH_ON;
    if (reason) *reason = why;
    return aware;
}
