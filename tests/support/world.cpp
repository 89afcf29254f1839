#include "support/world.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace oracle {

namespace {
thread_local std::vector<std::string> notes;
MPI_Comm chosen = MPI_COMM_WORLD;
} // namespace

MPI_Comm world() {
    return chosen;
}

void on_ranks(int count, const std::function<void()> &test) {
    if (rank_count() < count) fail("this test needs " + std::to_string(count) + " ranks or more");
    MPI_Comm all = chosen, some = MPI_COMM_NULL;
    MPI_Comm_split(all, my_rank() < count ? 0 : MPI_UNDEFINED, -my_rank(), &some);
    if (some != MPI_COMM_NULL) {
        chosen = some;
        test();
        chosen = all;
        MPI_Comm_free(&some);
    }
    // The other ranks sleep, to leave the cores to those that work.
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(all, &request);
    for (int done = 0; done == 0; sleep_for(1e-3)) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

int my_rank() {
    int rank = 0;
    MPI_Comm_rank(world(), &rank);
    return rank;
}

int rank_count() {
    int count = 0;
    MPI_Comm_size(world(), &count);
    return count;
}

int next_rank() {
    return (my_rank() + 1) % rank_count();
}

int previous_rank() {
    return (my_rank() + rank_count() - 1) % rank_count();
}

void barrier() {
    MPI_Barrier(world());
}

int64_t sum_over_ranks(int64_t mine) {
    // Unsigned, so that the sum wraps.
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_SUM, world());
    return mine;
}

void sleep_for(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

std::string setting(const char *name, const std::string &otherwise) {
    const char *value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

int64_t setting(const char *name, int64_t otherwise) {
    return std::stoll(setting(name, std::to_string(otherwise)));
}

void fail(const std::string &sentence) {
    std::string whole = "FAILED on rank " + std::to_string(my_rank()) + ": " + sentence + "\n";
    for (auto note = notes.rbegin(); note != notes.rend(); ++note) whole += *note + "\n";
    (void)std::fputs(whole.c_str(), stderr);
    throw std::runtime_error(sentence);
}

void ok(halo_status status) {
    if (status != HALO_OK) fail(std::string(halo_status_name(status)) + ": " + halo_last_error());
}

Note::Note(std::string text) {
    notes.push_back(std::move(text));
}

Note::~Note() {
    notes.pop_back();
}

template <class T>
static void destroy(halo_status (*call)(T *), T *handle) {
    if (std::uncaught_exceptions() != 0 || call(handle) == HALO_OK) return;
    (void)std::fprintf(stderr, "FAILED: %s\n", halo_last_error());
    std::abort();
}

void Destroy::operator()(halo_context *ctx) const {
    destroy(halo_context_destroy, ctx);
}

void Destroy::operator()(halo_grid *grid) const {
    destroy(halo_grid_destroy, grid);
}

void Destroy::operator()(halo_plan *plan) const {
    destroy(halo_plan_destroy, plan);
}

Context make_context(const std::string &options) {
    halo_context *ctx = nullptr;
    ok(halo_context_create(world(), ("timeout=100," + options).c_str(), &ctx));
    return Context(ctx);
}

Plan make_plan(halo_context *ctx) {
    halo_plan *plan = nullptr;
    ok(halo_plan_create(ctx, &plan));
    return Plan(plan);
}

std::string text(const Index &numbers) {
    constexpr size_t most = 24;
    std::string list;
    for (size_t i = 0; i < numbers.size() && i < most; i++) list += (i == 0 ? "" : ",") + std::to_string(numbers[i]);
    return "(" + list + (numbers.size() > most ? ",...)" : ")");
}

std::string text(const Ints &numbers) {
    return text(Index(numbers.begin(), numbers.end()));
}

int64_t product(const Index &numbers) {
    int64_t result = 1;
    for (const int64_t number : numbers) result *= number;
    return result;
}

} // namespace oracle
