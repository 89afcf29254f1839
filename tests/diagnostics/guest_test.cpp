// halo in a program that has its own floating-point environment, signals and limits.
#include "runtime/contract.hpp"
#include "support/oracle/buffer.hpp"

#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

using namespace oracle;

namespace {

struct Mode {
    int rounding = FE_TONEAREST;
    bool flush_results = false, flush_terms = false;
};

const Mode modes[] = {
    {FE_UPWARD},
    {FE_DOWNWARD},
    {FE_TOWARDZERO},
#ifdef __x86_64__
    {FE_TONEAREST, true, false},
    {FE_TONEAREST, false, true},
    {FE_DOWNWARD, true, true},
#endif
};

// This thread's, with no flag raised, while it lives.
class Environment {
public:
    explicit Environment(const Mode &mode, int traps = 0) {
        std::feholdexcept(&before_);
        std::fesetround(mode.rounding);
#ifdef __x86_64__
        _mm_setcsr(_mm_getcsr() | (mode.flush_results ? _MM_FLUSH_ZERO_ON : 0) |
                   (mode.flush_terms ? _MM_DENORMALS_ZERO_ON : 0));
#endif
        feenableexcept(traps);
    }
    ~Environment() {
        std::fesetenv(&before_);
    }
    Environment(const Environment &) = delete;
    Environment &operator=(const Environment &) = delete;

private:
    std::fenv_t before_{};
};

constexpr int serious = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

template <class Real>
Bytes bytes_of(const std::vector<Real> &values) {
    Bytes bytes(values.size() * sizeof(Real));
    std::memcpy(bytes.data(), values.data(), bytes.size());
    return bytes;
}

// A reverse plan on a ring, which combines each of some awkward numbers with each. `step` is the faces' stride.
template <class Real>
struct Pairs {
    Pairs(halo_context *ctx, halo_op op, const std::string &options, size_t count, int64_t step = 1)
        : own(ctx, memory, count * step * sizeof(Real)), ghost(ctx, memory, count * step * sizeof(Real)),
          plan(make_plan(ctx)), stride(step) {
        using limits = std::numeric_limits<Real>;
        const Real sizes[] = {0,
                              limits::denorm_min(),
                              limits::min() / 2,
                              limits::min(),
                              Real(1.5) * limits::min(),
                              limits::epsilon() / 8,
                              Real(0.1),
                              1,
                              limits::max(),
                              limits::infinity(),
                              limits::quiet_NaN()};
        const size_t kinds = 2 * std::size(sizes);
        const auto number = [&](size_t i) { return i % 2 ? -sizes[i % kinds / 2] : sizes[i % kinds / 2]; };
        a.resize(count * step), b.resize(count * step);
        for (size_t i = 0; i < count; i++) a[i * step] = number(i), b[i * step] = number(i / kinds);
        const auto face = [&](const Buffer &buffer) {
            const halo_view all = halo_view_dense(buffer.data(), sizeof(Real) == 4 ? HALO_TYPE_F32 : HALO_TYPE_F64, 1,
                                                  Index{int64_t(a.size())}.data(), HALO_ORDER_C);
            return halo_view_slice(all, 0, 0, int64_t(count), step);
        };
        const halo_view sent = face(own), received = face(ghost);
        ok(halo_plan_add_send(plan, &sent, next_rank(), 0, nullptr));
        ok(halo_plan_add_recv(plan, &received, previous_rank(), 0, nullptr));
        ok(halo_plan_set_reverse(plan, op));
        ok(halo_plan_commit(plan, options.c_str()));
    }

    void fill() {
        own.write(bytes_of(a), nullptr);
        ghost.write(bytes_of(b), nullptr);
    }

    // What this thread's own arithmetic gives.
    template <class Combine>
    Bytes expected(const Mode &mode, Combine combine) const {
        const Environment environment(mode);
        std::vector<Real> results = a;
        for (size_t i = 0; i < a.size(); i += stride) {
            const volatile Real x = a[i], y = b[i], result = combine(Real(x), Real(y));
            results[i] = std::isnan(Real(result)) ? std::numeric_limits<Real>::quiet_NaN() : result;
        }
        return bytes_of(results);
    }

    const Memory memory = default_placement() == Placement::host ? Memory::heap : Memory::device;
    Buffer own, ghost;
    const Plan plan;
    const size_t stride;
    std::vector<Real> a, b;
};

template <class Real>
void check_sums(const char *options, size_t count, int64_t step, bool by_another_thread = false) {
    const Context ctx = make_context();
    Pairs<Real> pairs(ctx, HALO_OP_SUM, options, count, step);
    for (const Mode &mode : modes) {
        CAPTURE(options, sizeof(Real), mode.rounding, mode.flush_results, mode.flush_terms);
        const Bytes wanted = pairs.expected(mode, std::plus<Real>());
        pairs.fill();
        if (by_another_thread && my_rank() != 0) wait_for(0);
        {
            const Environment environment(mode, serious);
            ok(halo_plan_start(pairs.plan, nullptr));
            if (std::strstr(options, "progress")) usleep(10000);
            if (!by_another_thread) ok(halo_plan_finish(pairs.plan, nullptr));
            REQUIRE(std::fetestexcept(serious) == 0);
            REQUIRE((std::fegetround() == mode.rounding && (fegetexcept() == serious || fegetexcept() == 0)));
        }
        if (by_another_thread && my_rank() == 0) signal_to(1);
        if (by_another_thread) std::thread([&] { ok(halo_plan_finish(pairs.plan, nullptr)); }).join();
        REQUIRE((pairs.own.take(nullptr) == wanted));
    }
}

template <class Real>
void check_orders(int64_t step) {
    const Context ctx = make_context();
    for (const halo_op op : {HALO_OP_MIN, HALO_OP_MAX}) {
        Pairs<Real> pairs(ctx, op, "", 512, step);
        const Bytes wanted = pairs.expected({}, [&](Real x, Real y) {
            const bool below = x < y || (x == y && std::signbit(x));
            return std::isunordered(x, y) ? x + y : below == (op == HALO_OP_MIN) ? x : y;
        });
        pairs.fill();
        {
            const Environment environment(modes[std::size(modes) - 1], serious);
            ok(halo_plan_exchange(pairs.plan, nullptr));
        }
        REQUIRE((pairs.own.take(nullptr) == wanted));
    }
}

// The signals that each thread blocks, as bits, by the thread's number.
std::map<std::string, uint64_t> blocked_signals() {
    std::map<std::string, uint64_t> masks;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream status(task.path() / "status");
        for (std::string word; status >> word;)
            if (word == "SigBlk:") status >> std::hex >> masks[task.path().filename()];
    }
    return masks;
}

halo_context *traced_run(const std::string &path) {
    Context ctx = make_context("trace=" + path);
    Line line(ctx);
    const Plan plan = line.commit();
    for (int round = 0; round < 100; round++) line.exchange(plan, round);
    return ctx.release();
}

} // namespace

TEST_CASE("A sum rounds in the mode of the thread that started it, and neither traps nor raises a flag", "[floats]") {
    for (const int64_t step : {1, 2}) {
        check_sums<float>("", 512, step);
        check_sums<double>("", 512, step);
    }
}

TEST_CASE("So it does on any other thread", "[threads]") {
    check_sums<double>("threads=2,chunk=64m", 1 << 18, 1);
    check_sums<float>("progress=thread", 512, 1);
    check_sums<float>("", 512, 1, true);
}

TEST_CASE("MIN and MAX pass on a NaN with traps on, and flush nothing", "[floats]") {
    for (const int64_t step : {1, 2}) {
        check_orders<float>(step);
        check_orders<double>(step);
    }
}

TEST_CASE("Set-up, tuning, checks and reports do not trap", "[threads]") {
    const Environment environment({}, serious);
    for (const char *options : {"tune=on", "check=on,stats=on,progress=thread,trace=/dev/null"})
        stderr_of([&] { require_usable(make_context(options)); });
    REQUIRE(std::fetestexcept(serious) == 0);
}

TEST_CASE("No thread that starts for halo takes the program's signals", "[threads]") {
    const auto before = blocked_signals();
    const Context ctx = make_context("threads=2,progress=thread");
    const Line line(ctx);
    const Plan plan = line.commit();
    int started = 0;
    for (const auto &[thread, mask] : blocked_signals()) {
        if (before.count(thread)) continue;
        started++;
        for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGALRM}) REQUIRE((mask >> (number - 1) & 1) == 1);
    }
    REQUIRE(started >= 2);
}

TEST_CASE("A trace that passes the limit on files, or loses its reader, gives a status and no signal", "[writes]") {
    const std::string path = setting("TEST_FOLDER", ".") + "/limited.json";
    const auto before = std::signal(SIGPIPE, SIG_DFL);
    if (my_rank() == 0) std::filesystem::remove(path);
    halo_context *ctx = traced_run(path);
    refused_together(
        [&] {
            const Limit limit(RLIMIT_FSIZE, 4096);
            return halo_context_destroy(ctx);
        },
        HALO_ERR_UNSUPPORTED, {"trace", "too large"});

    int reader = -1;
    if (my_rank() == 0) {
        std::filesystem::remove(path);
        REQUIRE(mkfifo(path.c_str(), 0600) == 0);
        reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
    }
    ctx = traced_run(path);
    if (my_rank() == 0) close(reader), std::filesystem::remove(path);
    refused_together([&] { return halo_context_destroy(ctx); }, HALO_ERR_UNSUPPORTED, {"trace", "Broken pipe"});
    (void)std::signal(SIGPIPE, before);
}

TEST_CASE("A trace whose descriptor has become the program's is not written there", "[writes]") {
    const std::string path = setting("TEST_FOLDER", ".") + "/closed.json", own = path + ".own";
    halo_context *ctx = traced_run(path);
    int number = -1;
    if (my_rank() == 0) {
        std::ofstream(own) << "mine";
        for (const auto &open_file : std::filesystem::directory_iterator("/proc/self/fd"))
            if (std::filesystem::read_symlink(open_file).filename().string().rfind("closed.json", 0) == 0)
                number = std::stoi(open_file.path().filename());
        const int file = open(own.c_str(), O_WRONLY);
        REQUIRE(dup2(file, number) == number);
        close(file);
    }
    refused_together([&] { return halo_context_destroy(ctx); }, HALO_ERR_UNSUPPORTED, {"trace", "Bad file"});
    if (my_rank() == 0) REQUIRE((std::filesystem::file_size(own) == 4 && close(number) == 0));
}

TEST_CASE("The log and the statistics raise no signal in a closed pipe", "[writes]") {
    const auto before = std::signal(SIGPIPE, SIG_DFL);
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    const int kept = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]), close(ends[1]);
    require_usable(make_context("log=info,stats=on"));
    dup2(kept, STDERR_FILENO);
    close(kept);
    REQUIRE(std::ferror(stderr) != 0);
    std::clearerr(stderr);
    (void)std::signal(SIGPIPE, before);
}

TEST_CASE("MPI's end prints the statistics and writes the trace of a context that outlives it", "[finalize]") {
    const std::string path = setting("TEST_FOLDER", ".") + "/outlived.json";
    const int rank = my_rank();
    if (rank == 0) std::filesystem::remove(path);
    const Context silent = make_context();
    Context counted = make_context("stats=on"), traced(traced_run(path));
    require_usable(counted);
    const std::string printed = stderr_of([&] {
        if (rank == 1) traced.reset();
        MPI_Finalize();
        counted.reset();
        traced.reset();
    });
    REQUIRE(count_of("halo statistics", printed) == (rank == 0));
    REQUIRE(count_of("halo error", printed) == 0);
    if (rank != 0) return;
    std::ifstream file(path);
    const std::string trace(std::istreambuf_iterator<char>(file), {});
    REQUIRE((count_of("process_name", trace) == 2 && count_of("\n]}\n", trace) == 1));
}
