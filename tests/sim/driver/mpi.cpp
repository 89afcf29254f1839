// Preloaded, this makes any MPI take simulated device memory, and say so.
//
// SIM_MPI_AWARE holds yes, no or fail for each rank, parted by commas; the last serves the ranks beyond it. It is
// read each time. A rank that does not say yes passes device addresses on, and faults as such an MPI would.
#include "sim/driver/core.hpp"

#include <cstdlib>
#include <cstring>
#include <mpi.h>
#include <tuple>

namespace {

bool answers(const char *word) {
    const char *answer = std::getenv("SIM_MPI_AWARE");
    int rank = 0;
    if (!answer) answer = "yes";
    if (std::strchr(answer, ',')) PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (; rank > 0 && std::strchr(answer, ','); rank--) answer = std::strchr(answer, ',') + 1;
    return std::strncmp(answer, word, std::strlen(word)) == 0;
}

template <class T>
T pass(T value) {
    return value;
}

void *pass(const void *buffer) {
    return answers("yes") ? sim::reach_from_mpi(buffer) : const_cast<void *>(buffer);
}

void *pass(void *buffer) {
    return pass(static_cast<const void *>(buffer));
}

template <size_t index, class... Parameter>
std::tuple_element_t<index, std::tuple<Parameter...>> parameter(int (*)(Parameter...));

} // namespace

extern "C" int MPIX_Query_cuda_support() {
    return answers("yes");
}

extern "C" int MPIX_Query_rocm_support() {
    return answers("yes");
}

// A failed query leaves an answer that would be fatal to believe.
extern "C" int MPIX_GPU_query_support(int, int *is_supported) {
    *is_supported = !answers("no");
    return answers("fail") ? MPI_ERR_OTHER : MPI_SUCCESS;
}

// A function of n parameters, which takes their types from its PMPI twin.
#define DECLARE(name, i) decltype(parameter<i>(PMPI_##name)) a##i
#define PASS(name, i) pass(a##i)
#define EACH5(X, name) X(name, 0), X(name, 1), X(name, 2), X(name, 3), X(name, 4)
#define EACH6(X, name) EACH5(X, name), X(name, 5)
#define EACH7(X, name) EACH6(X, name), X(name, 6)
#define EACH8(X, name) EACH7(X, name), X(name, 7)
#define EACH9(X, name) EACH8(X, name), X(name, 8)
#define EACH10(X, name) EACH9(X, name), X(name, 9)
#define EACH12(X, name) EACH10(X, name), X(name, 10), X(name, 11)
#define AWARE(name, n)                                                                                                 \
    int MPI_##name(EACH##n(DECLARE, name)) {                                                                           \
        return PMPI_##name(EACH##n(PASS, name));                                                                       \
    }

// clang-format off
AWARE(Send, 6) AWARE(Ssend, 6) AWARE(Isend, 7) AWARE(Issend, 7) AWARE(Send_init, 7) AWARE(Ssend_init, 7)
AWARE(Recv, 7) AWARE(Irecv, 7) AWARE(Recv_init, 7) AWARE(Mrecv, 5) AWARE(Imrecv, 5)
AWARE(Sendrecv, 12) AWARE(Sendrecv_replace, 9)
AWARE(Bcast, 5) AWARE(Ibcast, 6) AWARE(Reduce, 7) AWARE(Ireduce, 8) AWARE(Allreduce, 6) AWARE(Iallreduce, 7)
AWARE(Gather, 8) AWARE(Igather, 9) AWARE(Gatherv, 9) AWARE(Igatherv, 10)
AWARE(Scatter, 8) AWARE(Iscatter, 9) AWARE(Scatterv, 9) AWARE(Iscatterv, 10)
AWARE(Allgather, 7) AWARE(Iallgather, 8) AWARE(Allgatherv, 8) AWARE(Iallgatherv, 9)
AWARE(Alltoall, 7) AWARE(Ialltoall, 8) AWARE(Alltoallv, 9) AWARE(Ialltoallv, 10) AWARE(Alltoallw, 9)
AWARE(Ialltoallw, 10)
    // clang-format on
