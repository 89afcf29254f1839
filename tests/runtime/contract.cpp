#include "runtime/contract.hpp"

namespace oracle {

namespace {

constexpr int signal_tag = 77;

// Gives how often this rank printed the sentence.
int require_refusal(const Call &call, halo_status status, const Words &words) {
    halo_status returned = HALO_OK;
    const std::string printed = stderr_of([&] { returned = call(); }), sentence = halo_last_error();
    INFO("the sentence: " << sentence);
    REQUIRE(std::string(halo_status_name(returned)) == halo_status_name(status));
    for (const std::string &word : words) {
        INFO("it should hold: " << word);
        REQUIRE(count_of(word, sentence) > 0);
    }
    return count_of(sentence, printed);
}

} // namespace

void refused(const Call &call, halo_status status, const Words &words, int line) {
    INFO("the call on line " << line);
    const int times_printed = require_refusal(call, status, words);
    REQUIRE(times_printed == 1);
}

void refused_together(const Call &call, halo_status status, const Words &words, int line) {
    INFO("the call on line " << line);
    const int64_t times_printed = sum_over_ranks(require_refusal(call, status, words));
    std::string on_rank_0 = halo_last_error();
    on_rank_0.resize(2048);
    MPI_Bcast(on_rank_0.data(), static_cast<int>(on_rank_0.size()), MPI_CHAR, 0, world());
    REQUIRE(std::string(halo_last_error()) == on_rank_0.c_str());
    REQUIRE(times_printed == 1);
}

halo_view view_of(std::vector<double> &values, Index extent) {
    if (extent.empty()) extent = {static_cast<int64_t>(values.size())};
    return halo_view_dense(values.data(), HALO_TYPE_F64, static_cast<int>(extent.size()), extent.data(), HALO_ORDER_C);
}

void signal_to(int rank) {
    MPI_Send(nullptr, 0, MPI_BYTE, rank, signal_tag, world());
}

void wait_for(int rank) {
    MPI_Recv(nullptr, 0, MPI_BYTE, rank, signal_tag, world(), MPI_STATUS_IGNORE);
}

Line::Line(halo_context *ctx)
    : context(ctx), grid(split_grid(ctx, {4 * int64_t{rank_count()}}, {1}, {rank_count()})), u(6), view(view_of(u)) {}

halo_field *Line::add_to(halo_plan *plan) const {
    halo_field *field = nullptr;
    ok(halo_plan_add_field(plan, grid->handle, &view, &width, nullptr, HALO_STENCIL_BOX, &field));
    return field;
}

Plan Line::commit(const char *options) const {
    Plan plan = make_plan(context);
    add_to(plan);
    ok(halo_plan_commit(plan, options));
    return plan;
}

void Line::fill(int round) {
    u[0] = u[5] = -1;
    for (int i = 0; i < 4; i++) u[1 + i] = 4 * my_rank() + i + 100 * round;
}

void Line::require_exchanged(int round) const {
    std::vector<double> expected;
    for (int i = -1; i <= 4; i++)
        expected.push_back((4 * (my_rank() + rank_count()) + i) % (4 * rank_count()) + 100 * round);
    REQUIRE(u == expected);
}

void Line::exchange(halo_plan *plan, int round) {
    fill(round);
    ok(halo_plan_exchange(plan, nullptr));
    require_exchanged(round);
}

void require_usable(halo_context *ctx) {
    Line line(ctx);
    line.exchange(line.commit());
}

} // namespace oracle
