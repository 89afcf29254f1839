// The oracle's scenarios, swept: each rank has its own axis or none, its own threads and its own order of calls.
#include "support/catch.hpp"
#include "support/oracle/generate.hpp"
#include "support/oracle/trial.hpp"

#include <algorithm>
#include <cstring>
#include <future>

using namespace oracle;

namespace {

// One array of this rank.
struct Swept {
    halo_field *field;
    int block, array;
    const Choices *choices;
};

struct Layers {
    size_t swept;
    int64_t first, count;
    Bytes seen = {};
};

class Sweeper {
public:
    Sweeper(halo_context *ctx, const Scenario &scenario, uint64_t seed)
        : arrays_(ctx, scenario, seed), random_(mix(~seed, my_rank())), plan_(make_plan(ctx)) {
        arrays_.fill(0);
        const std::vector<Added> added = add_to_plan(plan_, arrays_);
        int axes = HALO_MAX_DIMS;
        for (size_t f = 0; f < added.size(); f++)
            for (size_t block = 0; block < added[f].arrays.size(); block++) {
                const int array = added[f].arrays[block];
                if (array < 0) continue;
                axes = std::min(axes, arrays_.view(array).ndim);
                if (product(scenario.arrays[array].extent) > 0)
                    swept_.push_back({added[f].field, static_cast<int>(block), array,
                                      &arrays_.scenario().fields[f].choices[my_rank()]});
            }
        if (!random_.one_in(5)) ok(halo_plan_set_sweep(plan_, axis_ = random_.below(axes)));
        ok(halo_plan_commit(plan_, scenario.options.c_str()));
        const char *routes = nullptr;
        ok(halo_plan_describe(plan_, &routes));
        needs_test_ = std::strstr(routes, "mpi") != nullptr && setting("TEST_THREAD_MULTIPLE", 0) == 0;
    }

    void exchange(int64_t round) {
        arrays_.fill(round);
        threads_ = random_.between(1, 4);
        if (random_.one_in(4)) sleep_for(1e-6 * random_.between(1, 400));
        if (axis_ < 0 || random_.one_in(8))
            ok(halo_plan_start(plan_, nullptr));
        else
            write_and_ready();
        std::vector<Layers> awaited;
        if (axis_ >= 0 && started_or_ready_) awaited = await_some();
        ok(halo_plan_finish(plan_, nullptr));
        for (const Layers &layers : awaited)
            if (layers.seen != read(layers))
                fail("layers from " + std::to_string(layers.first) + " on axis " + std::to_string(axis_) +
                     " of array " + std::to_string(swept_[layers.swept].array) + " changed after their await");
        arrays_.verify_exchanged(round);
        started_or_ready_ = true;
    }

private:
    // Calls `visit(bytes, size, is_own)` for each element.
    template <class Visit>
    void for_each(const Layers &layers, Visit visit) const {
        const Swept &own = swept_[layers.swept];
        const halo_view view = arrays_.view(own.array);
        const Ints &lo = own.choices->lo, &hi = own.choices->hi.empty() ? lo : own.choices->hi;
        Index extent(view.extent, view.extent + view.ndim), at(view.ndim);
        extent[axis_] = layers.count;
        do {
            auto *bytes = static_cast<unsigned char *>(view.data);
            bool is_own = true;
            for (size_t a = 0; a < at.size(); a++) {
                const int64_t i = at[a] + (static_cast<int>(a) == axis_ ? layers.first : 0);
                bytes += i * view.stride[a];
                is_own &= a >= lo.size() || (i >= lo[a] && i < view.extent[a] - hi[a]);
            }
            visit(bytes, size_of(view.type), is_own);
        } while (next_index(at.data(), extent));
    }

    Bytes read(const Layers &layers, bool only_own = false) const {
        Bytes all;
        for_each(layers, [&](const unsigned char *bytes, int size, bool is_own) {
            if (is_own || !only_own) all.insert(all.end(), bytes, bytes + size);
        });
        return all;
    }

    void write_own(const Layers &layers, unsigned char flipped) const {
        const unsigned char *next = layers.seen.data();
        for_each(layers, [&](unsigned char *bytes, int size, bool is_own) {
            for (int i = 0; is_own && i < size; i++) bytes[i] = *next++ ^ flipped;
        });
    }

    // All layers in short runs: upward, downward or shuffled.
    std::vector<Layers> all_layers() {
        std::vector<Layers> all;
        for (size_t i = 0; i < swept_.size(); i++) {
            const int64_t count = arrays_.view(swept_[i].array).extent[axis_], longest = 2 + count / 8;
            for (int64_t first = 0; first < count; first += all.back().count)
                all.push_back({i, first, random_.between(1, std::min(longest, count - first))});
        }
        if (random_.one_in(3)) std::reverse(all.begin(), all.end());
        if (random_.one_in(2)) random_.shuffle(all);
        return all;
    }

    template <class Job>
    void share_out(std::vector<Layers> &all, Job job) const {
        const auto take_share = [&](size_t thread) {
            for (size_t i = thread; i < all.size(); i += threads_) job(all[i]);
        };
        std::vector<std::future<void>> others;
        for (int thread = 1; thread < threads_; thread++)
            others.push_back(std::async(std::launch::async, take_share, thread));
        take_share(0);
        for (auto &other : others) other.get();
    }

    // Until just before it is ready, a layer holds wrong values.
    void write_and_ready() {
        std::vector<Layers> all = all_layers();
        for (Layers &layers : all) layers.seen = read(layers, true);
        for (const Layers &layers : all) write_own(layers, 0x5a);
        ok(halo_plan_begin(plan_));
        const size_t named = random_.one_in(3) ? random_.below(all.size() + 1) : all.size();
        const std::vector<Layers> rest(all.begin() + static_cast<std::ptrdiff_t>(named), all.end());
        all.resize(named);
        int done = 0;
        if (random_.one_in(2)) sleep_for(1e-6 * random_.between(1, 400)), ok(halo_plan_test(plan_, &done));
        share_out(all, [&](const Layers &layers) {
            write_own(layers, 0);
            ok(halo_field_ready(swept_[layers.swept].field, swept_[layers.swept].block, layers.first, layers.count));
        });
        for (const Layers &layers : rest) write_own(layers, 0);
        const bool starts = random_.one_in(2);
        if (starts) ok(halo_plan_start(plan_, nullptr));
        started_or_ready_ = starts || rest.empty();
    }

    std::vector<Layers> await_some() {
        std::vector<Layers> some = all_layers();
        const std::vector<Layers> again = all_layers();
        some.insert(some.end(), again.begin(), again.end());
        some.resize(random_.below(some.size() + 1));
        int done = threads_ > 1 && needs_test_ ? 0 : static_cast<int>(!random_.one_in(4));
        while (done == 0) ok(halo_plan_test(plan_, &done));
        share_out(some, [&](Layers &layers) {
            ok(halo_field_await(swept_[layers.swept].field, swept_[layers.swept].block, layers.first, layers.count));
            layers.seen = read(layers);
        });
        return some;
    }

    Arrays arrays_;
    Random random_;
    Plan plan_;
    std::vector<Swept> swept_;
    int axis_ = -1, threads_ = 1;
    bool needs_test_ = false, started_or_ready_ = true;
};

void sweep_random_scenarios(unsigned features) {
    const Context ctx = make_context();
    const auto check = [&](Random &random) {
        const Scenario scenario = draw_scenario(ctx, random, features);
        const Note note(text(scenario));
        Sweeper sweeper(ctx, scenario, random.bits());
        for (int round = 1; round <= 4; round++) sweeper.exchange(round);
    };
    for_each_seed(check, (features & long_rows) != 0 ? 5 : 1);
}

} // namespace

TEST_CASE("A sweep fills the ghosts of blocks, in the directions that are chosen", "[oracle]") {
    REQUIRE_NOTHROW(sweep_random_scenarios(grids | directions));
}

TEST_CASE("A sweep meets shared points, walls and folds", "[oracle]") {
    REQUIRE_NOTHROW(sweep_random_scenarios(grids | staggering | walls | folds));
}

TEST_CASE("A sweep takes large faces in chunks, in place and from a peer's arrays", "[oracle]") {
    REQUIRE_NOTHROW(sweep_random_scenarios(grids | staggering | long_rows));
}

TEST_CASE("A sweep crosses the joins of patches, and takes the points of models", "[oracle]") {
    REQUIRE_NOTHROW(sweep_random_scenarios(cut_boxes));
    REQUIRE_NOTHROW(sweep_random_scenarios(cubes));
    REQUIRE_NOTHROW(sweep_random_scenarios(grids | staggering | walls | folds | models));
}
