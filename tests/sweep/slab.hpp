// A small sweep on two ranks.
#ifndef HALO_TESTS_SWEEP_SLAB_HPP
#define HALO_TESTS_SWEEP_SLAB_HPP

#include "runtime/contract.hpp"

#include <future>
#include <halo/sweep.h>

namespace oracle {

// Layers of `row` cells on axis 0, with a ghost all round. The ranks lie along axis `cut`.
struct Slab {
    Slab(halo_context *ctx, const char *options, int cut = 1, int64_t layer_count = 8, int64_t row = 4,
         bool shared = false)
        : layers(layer_count), width(row + 2), context(ctx), plan(make_plan(ctx)),
          grid(split_grid(ctx, {layers * (2 - cut), row * (1 + cut)}, {1, 1}, {2 - cut, 1 + cut})),
          storage((layers + 2) * width), u(storage.data()) {
        if (shared)
            ok(halo_memory_alloc(ctx, storage.size() * sizeof *u, HALO_MEMORY_HOST, reinterpret_cast<void **>(&u)));
        const halo_view view = halo_view_dense(u, HALO_TYPE_F64, 2, Index{layers + 2, width}.data(), HALO_ORDER_C);
        ok(halo_plan_add_field(plan, grid->handle, &view, Ints{1, 1}.data(), nullptr, HALO_STENCIL_STAR, &field));
        ok(halo_field_set_name(field, "salt"));
        ok(halo_plan_set_sweep(plan, 0));
        ok(halo_plan_commit(plan, options));
    }
    Slab(const Slab &) = delete;
    Slab &operator=(const Slab &) = delete;
    ~Slab() {
        if (u != storage.data()) (void)halo_memory_free(context, u);
    }

    static double value(int64_t layer, int rank) { return static_cast<double>(1000 * (rank + 1) + layer); }

    void write(int64_t layer) const {
        std::fill_n(u + layer * width + 1, width - 2, value(layer, my_rank()));
        ok(halo_field_ready(field, 0, layer, 1));
    }

    void begin_and_write() const {
        ok(halo_plan_begin(plan));
        for (int64_t layer = 1; layer <= layers; layer++) write(layer);
    }

    bool has_side_ghosts(int64_t layer) const {
        return u[layer * width] == value(layer, next_rank()) && u[(layer + 1) * width - 1] == value(layer, next_rank());
    }

    int64_t layers, width;
    halo_context *context;
    Plan plan;
    SharedGrid grid;
    std::vector<double> storage;
    double *u;
    halo_field *field = nullptr;
};

inline halo_status on_other_thread(const Call &call) {
    return std::async(std::launch::async, call).get();
}

} // namespace oracle

#endif
