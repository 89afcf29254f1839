// Makes one of halo's calls to the C library or to MPI fail, and counts what halo holds.
#ifndef HALO_TESTS_FAULTS_INJECT_HPP
#define HALO_TESTS_FAULTS_INJECT_HPP

#include <cstdint>

namespace faults {

enum class Kind {
    heap,
    system, // files, mappings and threads
    mpi,
    opening,   // MPI's calls on the program's communicator, and those that make one: no alarm can reach a peer in them
    listening, // a look for the group's alarm, which only a wait that lasts makes
    message    // a receive that MPI_Test ends with an error, and with its data damaged
};

// Call number `point` of that kind, from 0, will fail. Polls that only repeat earlier ones are not numbered.
void arm(Kind kind, int64_t point);

// Gives the name of the call that failed, or NULL if there were too few.
const char *disarm();

// Whether, between the two, halo made the MPI call that had failed once more, or raised its group's alarm.
bool retried();
bool alarmed();

struct Balance {
    int64_t blocks, mapped_bytes, descriptors, threads, communicators;
};

Balance balance();

} // namespace faults

#endif
