// Mistakes end in one status and one sentence on every rank, and leave the context usable. Their tests need three
// ranks.
#ifndef HALO_TESTS_RUNTIME_MISTAKES_HPP
#define HALO_TESTS_RUNTIME_MISTAKES_HPP

#include "runtime/contract.hpp"

namespace oracle {

// Rank 1 makes the mistakes.
template <class T>
T on_1(T wrong, T right) {
    return my_rank() == 1 ? wrong : right;
}

// A grid with 5 x 6 cells per rank, periodic on axis 1, and a building plan.
struct Draft {
    explicit Draft(halo_context *context)
        : ctx(context), grid(split_grid(ctx, {5 * int64_t{rank_count()}, 6}, {0, 1}, {rank_count(), 1})),
          plan(make_plan(ctx)) {}

    // Each is in memory of its own.
    halo_view array(const Index &extent, halo_datatype type = HALO_TYPE_F64) {
        memory.emplace_back(2 * product(extent) + 1);
        return halo_view_dense(memory.back().data(), type, static_cast<int>(extent.size()), extent.data(),
                               HALO_ORDER_C);
    }

    halo_status add(const halo_view &view, const Ints &lo = {1, 1}, halo_stencil stencil = HALO_STENCIL_BOX) {
        return halo_plan_add_field(plan, grid->handle, &view, lo.data(), nullptr, stencil, &last);
    }

    halo_field *field(halo_datatype type = HALO_TYPE_F64, const Index &extent = {7, 8}) {
        ok(add(array(extent, type)));
        ok(halo_field_set_name(last, "salinity"));
        return last;
    }

    halo_status send(const halo_view &view, int peer, int tag) {
        return halo_plan_add_send(plan, &view, peer, tag, &last);
    }
    halo_status recv(const halo_view &view, int peer, int tag) {
        return halo_plan_add_recv(plan, &view, peer, tag, &last);
    }

    halo_field *list(int64_t entries = 10) {
        const halo_view view = array({entries});
        ok(halo_plan_add_list(plan, &view, &last));
        return last;
    }

    halo_status numbered(const Index &owned, const Index &ghosts, int64_t surplus = 0) {
        const auto nowned = static_cast<int64_t>(owned.size()), nghosts = static_cast<int64_t>(ghosts.size());
        const halo_view view = array({nowned + nghosts + surplus});
        return halo_plan_add_numbered(plan, &view, HALO_TYPE_I64, nowned, owned.data(), nghosts, ghosts.data(), &last);
    }

    halo_context *ctx;
    SharedGrid grid;
    Plan plan;
    std::vector<std::vector<double>> memory;
    halo_field *last = nullptr;
    std::string options;
};

struct Mistakes {
    Context ctx = make_context();

    // Every rank describes its part, and the commit fails.
    void at_commit(halo_status status, const Words &words, const std::function<void(Draft &)> &describe,
                   int line = __builtin_LINE()) const {
        Draft draft(ctx);
        stderr_of([&] { describe(draft); });
        refused_together([&] { return halo_plan_commit(draft.plan, draft.options.c_str()); }, status, words, line);
        require_usable(ctx);
    }

    // Rank 1's call is refused at once. Its own error outranks the mismatch that it causes.
    void at_once(const Words &words, const std::function<halo_status(Draft &)> &call,
                 int line = __builtin_LINE()) const {
        const auto describe = [&](Draft &draft) {
            if (my_rank() == 1) refused([&] { return call(draft); }, HALO_ERR_ARGUMENT, words, line);
            draft.field();
        };
        Words with_rank = words;
        with_rank.emplace_back("rank 1");
        at_commit(HALO_ERR_ARGUMENT, with_rank, describe, line);
    }

    void split(halo_status status, const Words &words, const Index &cells, const Ints &periodic, const Ints &ranks = {},
               int line = __builtin_LINE()) const {
        halo_grid *grid = nullptr;
        const auto create = [&] {
            return halo_grid_create(ctx, static_cast<int>(cells.size()), cells.data(), periodic.data(),
                                    ranks.empty() ? nullptr : ranks.data(), &grid);
        };
        refused_together(create, status, words, line);
        require_usable(ctx);
    }

    void blocks(halo_status status, const Words &words, const Index &first, const Index &count, int64_t cells = 1000,
                int line = __builtin_LINE()) const {
        halo_grid *grid = nullptr;
        const auto create = [&] {
            return halo_grid_create_blocks(ctx, 1, &cells, Ints{1}.data(), static_cast<int>(first.size()), first.data(),
                                           count.data(), &grid);
        };
        refused_together(create, status, words, line);
        require_usable(ctx);
    }
};

constexpr halo_status argument = HALO_ERR_ARGUMENT, mismatch = HALO_ERR_MISMATCH;

} // namespace oracle

#endif
