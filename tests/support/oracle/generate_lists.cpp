// Random faces, lists and numbered lists.
#include "support/oracle/generate.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

namespace oracle {

namespace {

// Few tags, so that they repeat; the last two are beyond what MPI promises.
int draw_tag(Random &random) {
    return random.pick({0, 0, 1, 2, 40000, INT_MAX});
}

Index draw_shape(Random &random, int64_t count) {
    if (count == 0) return random.pick<Index>({{0}, {3, 0}, {0, 2, 2}});
    Index extent(random.between(count == 1 ? 0 : 1, random.one_in(8) ? HALO_MAX_DIMS : 3), 1);
    for (int64_t factor = 2; count > 1; factor++)
        for (; count % factor == 0; count /= factor) extent[random.below(extent.size())] *= factor;
    return extent;
}

End draw_face(Scenario &scenario, Random &random, halo_datatype type, int64_t count, Layouts layouts) {
    const int rank = random.below(rank_count());
    Index extent = draw_shape(random, count);
    if (layouts == Layouts::long_rows) std::sort(extent.begin(), extent.end());
    return {rank, scenario.add_array(rank, type, extent, layouts)};
}

// The numbers below `count`, in runs that rise, fall or skip.
Index draw_order(Random &random, int count) {
    std::vector<Index> runs;
    const int longest = random.pick({1, 6, count + 1});
    for (int first = 0; first < count;) {
        Index run(std::min(count - first, random.between(1, longest)));
        std::iota(run.begin(), run.end(), first);
        first += static_cast<int>(run.size());
        if (random.one_in(5)) std::reverse(run.begin(), run.end());
        if (random.one_in(5)) std::stable_partition(run.begin(), run.end(), [](int64_t i) { return i % 2 == 0; });
        runs.push_back(run);
    }
    random.shuffle(runs);
    Index order;
    for (const Index &run : runs) order.insert(order.end(), run.begin(), run.end());
    return order;
}

// Stretches of `pool`, which may repeat.
Index draw_sample(Random &random, const Index &pool, size_t count) {
    Index sample;
    const int longest = random.pick({1, 8, 200});
    while (sample.size() < count)
        for (int at = random.below(pool.size()), left = random.between(1, longest); left > 0; left--)
            sample.push_back(pool[at++ % pool.size()]);
    sample.resize(count);
    return sample;
}

Index take(Index &pool, size_t count) {
    const auto first = pool.end() - static_cast<ptrdiff_t>(count);
    Index taken(first, pool.end());
    pool.erase(first, pool.end());
    return taken;
}

struct ListArray {
    int array;
    int64_t entry_size;
    Index to_send, to_receive;
};

ListArray draw_list_array(Scenario &scenario, Random &random, int rank, halo_datatype type, Index extent, int entries) {
    ListArray list{0, product(extent), draw_order(random, entries), {}};
    list.to_receive = take(list.to_send, entries * 2 / 3);
    // In reverse, an entry may both contribute and be combined into.
    if (scenario.reverse && random.one_in(2)) list.to_send = draw_order(random, entries);
    extent.insert(extent.begin(), entries);
    list.array = scenario.add_array(rank, type, extent);
    return list;
}

} // namespace

void draw_faces(Scenario &scenario, Random &random, unsigned features) {
    const bool large = (features & long_rows) != 0;
    for (int left = random.between(1, large ? 4 : 3 * rank_count() + 2); left > 0; left--) {
        const halo_datatype type = draw_type(scenario, random, features);
        const int64_t count = large               ? random.between(1, 12) * random.between(500, 4000)
                              : random.one_in(10) ? random.below(2)
                                                  : random.between(1, 12) * random.between(1, 30);
        const bool variable = (features & variable_counts) != 0 && random.one_in(2);
        const auto layouts = [&] {
            if (variable || random.one_in(large ? 2 : 5)) return Layouts::contiguous;
            return large && !random.one_in(3) ? Layouts::long_rows : Layouts::any;
        };
        Transfer transfer{draw_face(scenario, random, type, count, layouts()),
                          draw_face(scenario, random, type, count, layouts()), draw_tag(random), variable};
        if (variable && transfer.send.rank == transfer.recv.rank)
            scenario.arrays[transfer.recv.array].group = transfer.send.array;
        if (random.one_in(8)) (random.one_in(2) ? transfer.send : transfer.recv) = End{};
        scenario.transfers.push_back(transfer);
    }
}

void draw_lists(Scenario &scenario, Random &random, unsigned features) {
    const halo_datatype type = draw_type(scenario, random, features);
    const int entries = (features & long_rows) != 0 ? 6000 : random.pick({12, 90, 400});
    const bool alike = !random.one_in(4);
    Index further = draw_further_axes(random, 2);
    std::vector<ListArray> arrays;
    for (int rank = 0; rank < rank_count(); rank++) {
        if (!alike) further = draw_further_axes(random, 2);
        arrays.push_back(draw_list_array(scenario, random, rank, type, further, entries));
    }
    for (int left = random.between(1, 3 * rank_count()); left > 0; left--) {
        const int from = random.below(rank_count()), to = random.below(rank_count());
        ListArray &source = arrays[from], &target = arrays[to];
        const int64_t unit = std::lcm(source.entry_size, target.entry_size);
        const int64_t count = unit * random.between(0, target.to_receive.size() * target.entry_size / unit / 2);
        Transfer transfer{{from, source.array, draw_sample(random, source.to_send, count / source.entry_size)},
                          {to, target.array, take(target.to_receive, count / target.entry_size)},
                          draw_tag(random)};
        End &changed = random.one_in(2) ? transfer.send : transfer.recv;
        if (random.one_in(4))
            changed = random.one_in(3) ? End{} : draw_face(scenario, random, type, count, Layouts::any);
        scenario.transfers.push_back(transfer);
    }
}

void draw_numbered(Scenario &scenario, Random &random, unsigned features) {
    const halo_datatype type = draw_type(scenario, random, features);
    const int count = (features & long_rows) != 0 ? 5000 : random.between(1, 60 * rank_count());
    const int64_t first = random.pick<int64_t>({0, 0, 1000, INT64_MAX - 4096 * int64_t{count}});
    const int64_t step = random.pick({1, 1, 3, 4096});
    Index numbers = draw_order(random, count);
    for (int64_t &number : numbers) number = first + step * number;

    std::vector<Numbering> parts(rank_count());
    for (Index unowned = numbers; !unowned.empty();) {
        const Index taken = take(unowned, random.between(1, (unowned.size() + 1) / 2));
        Index &owned = parts[random.below(parts.size())].owned;
        owned.insert(owned.end(), taken.begin(), taken.end());
    }
    Index extent = draw_further_axes(random, 2);
    extent.insert(extent.begin(), 0);
    for (int rank = 0; rank < rank_count(); rank++) {
        Numbering &part = parts[rank];
        part.ghosts = draw_sample(random, numbers, random.one_in(4) ? 0 : random.between(1, count));
        extent[0] = static_cast<int64_t>(part.owned.size() + part.ghosts.size());
        if (extent[0] != 0) part.array = scenario.add_array(rank, type, extent);
    }
    scenario.numbered.push_back(parts);
}

} // namespace oracle
