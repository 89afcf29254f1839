// What the tests of exchanges on a GPU share: the routes, and a plan with its arrays.
#ifndef HALO_TESTS_GPU_SCENE_HPP
#define HALO_TESTS_GPU_SCENE_HPP

#include "gpu/array.hpp"
#include "support/catch.hpp"
#include "support/world.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

using oracle::my_rank;
using oracle::rank_count;

enum class Way { ipc, pinned, aware };

struct Route {
    Way way;
    std::string options;
    bool host_free = false;

    bool is_plain() const { return options.find("chunk") == std::string::npos; }
};

// A context and a stream.
struct Scene {
    explicit Scene(const std::string &options);
    Scene(const Scene &) = delete;
    ~Scene();

    halo_context *context = nullptr;
    void *stream = nullptr;
};

// Runs the test on each route, in both modes; on one rank, where routes do not differ, on the first.
// TEST_ROUTE, if set, holds the options of the only one to run.
void on_each_route(const std::function<void(const Route &, Scene &)> &test);

// Where there are several GPUs, gives each pair of ranks one.
void choose_gpu_by_pairs();

// A grid split along one axis, a plan on it, and its arrays.
struct Exchange {
    // `cells` are each rank's.
    Exchange(const Scene &scene, Cells cells, int axis, int rounds, const std::vector<ArrayKind> &kinds = {{}});
    Exchange(const Exchange &) = delete;
    ~Exchange();

    halo_status try_commit(const char *options = nullptr);
    void commit(const char *options = nullptr) { REQUIRE_OK(try_commit(options)); }
    void load(int round, void *stream);
    void save(int round, void *stream);

    // Load, exchange and save.
    void run(int round, void *stream);

    // Runs every round, waits for the stream and checks them.
    void run_and_check(void *stream);
    void check(int round, bool exchanged = true) const;
    std::string describe() const;
    bool says(const char *words) const { return describe().find(words) != std::string::npos; }

    int rounds;
    halo_grid *grid = nullptr;
    halo_plan *plan = nullptr;
    std::vector<std::unique_ptr<Array>> arrays;
};

// Holds back a stream's later work until it is opened. Whatever waits for the whole device would wait for ever.
class Gate {
public:
    explicit Gate(void *stream);
    Gate(const Gate &) = delete;
    ~Gate() { open(); }

    void open() { *is_open_ = true; }

private:
    std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

// The counters of what a process holds.
constexpr int64_t test_gpu_counters::*lives[] = {&test_gpu_counters::live_allocations, &test_gpu_counters::live_bytes,
                                                 &test_gpu_counters::live_streams, &test_gpu_counters::live_events,
                                                 &test_gpu_counters::live_ipc_mappings};

// What the simulator counts while `body` runs.
test_gpu_counters counted(const std::function<void()> &body);

#endif
