// Rank 1 is killed between two exchanges, and its neighbours must get an error that names it. The job can then only
// be aborted, and a launcher may then drop the ranks' last output. So the verdict goes to the file that is named.
// With TEST_APART set, each rank seems to have a node of its own.
#include "support/oracle/trial.hpp"
#include "support/process.hpp"

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace oracle;

namespace {

constexpr unsigned patience = 60; // seconds

bool apart() {
    return setting("TEST_APART", 0) != 0;
}

// A launcher ends the job when a process that it started dies. So that process only stands by, and its child goes on.
void become_child() {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) sleep(patience);
    _exit(1);
}

std::vector<bool> open_descriptors() {
    std::vector<bool> open(1024);
    for (size_t file = 0; file < open.size(); file++) open[file] = fcntl(static_cast<int>(file), F_GETFD) != -1;
    return open;
}

// A launcher also watches the rank's sockets, so an heir keeps MPI's open until the job ends.
void die(const std::vector<bool> &of_mpi) {
    const pid_t stand_by = getppid();
    if (fork() != 0) (void)std::raise(SIGKILL);
    for (size_t file = 0; apart() && file < of_mpi.size(); file++)
        if (!of_mpi[file]) close(static_cast<int>(file));
    for (unsigned waited = 0; waited < 10 * patience && kill(stand_by, 0) == 0; waited++) sleep_for(0.1);
    _exit(0);
}

} // namespace

extern "C" int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
    return apart() ? PMPI_Comm_split(comm, my_rank(), key, made) : PMPI_Comm_split_type(comm, type, key, info, made);
}

int main(int argc, char **argv) try {
    if (argc != 2) return 1;
    become_child();
    MPI_Init(&argc, &argv);
    const std::vector<bool> of_mpi = open_descriptors();
    const Context ctx = make_context("timeout=30");
    Scenario scenario;
    scenario.add_field({split_grid(ctx, {12}, {0}, {3}), HALO_TYPE_F64, everywhere({1})});
    Trial trial(ctx, scenario);
    trial.run();
    barrier();
    if (my_rank() == 1) die(of_mpi);

    const halo_status status = halo_plan_exchange(trial.plan(), nullptr);
    int own = status == HALO_ERR_TRANSPORT && count_of("rank 1 has died", halo_last_error()) == 1, other = 0;
    if (my_rank() == 2) {
        MPI_Send(&own, 1, MPI_INT, 0, 0, world());
        sleep(patience);
    }
    MPI_Recv(&other, 1, MPI_INT, 2, 0, world(), MPI_STATUS_IGNORE);
    std::ofstream(argv[1]) << own + other << " of 2 neighbours were told";
    return MPI_Abort(world(), 1);
} catch (const std::exception &) {
    return 1;
}
