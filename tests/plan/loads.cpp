#include "plan/loads.hpp"

#include <algorithm>

void add_fields(Rank &rank, const Domain &domain, int fields) {
    std::vector<halo_view> views;
    const int ones[] = {1, 1, 1};
    for (int block = 0; block < halo_domain_block_count(domain.get()); block++) {
        const int64_t *count = halo_domain_block(domain.get(), block)->count;
        views.push_back(dense(nullptr, {count[0] + 2, count[1] + 2, count[2] + 2}));
    }
    for (int field = 0; field < fields; field++)
        if (halo_spec_add_grid(rank.spec, domain.get(), 1, views.data(), nullptr, ones, ones, HALO_STENCIL_BOX) !=
            HALO_OK)
            FAIL(halo_last_error());
}

std::set<int> neighbours(const Domain &domain, int block) {
    const halo_block *own = halo_domain_block(domain.get(), block);
    std::set<int> found;
    for (Numbers cell : indices_of({3, 3, 3})) {
        for (int a = 0; a < 3; a++) cell[a] = own->first[a] + (cell[a] == 2 ? own->count[a] : cell[a] - 1);
        found.insert(halo_domain_owner(domain.get(), cell.data()));
    }
    return found;
}

Neighbourhood::Neighbourhood(const Ints &ranks, int64_t block, int fields)
    : nranks(ranks[0] * ranks[1] * ranks[2]), world(nranks), rank(world[nranks - 1]) {
    const halo_shape shape = shape_of({ranks[0] * block, ranks[1] * block, ranks[2] * block}, {1, 1, 1});
    const auto domain_at = [&](int number) { return split(shape, ranks, number, nranks); };
    const std::set<int> near = neighbours(domain_at(nranks - 1));
    for (const int number : near) add_fields(world[number], domain_at(number), fields);
    for (const int number : near) world[number].cuts = {1 << 30, 1 << 30, 1 << 30};
    REQUIRE_OK(world.commit_one(nranks - 1));
}

std::vector<halo_block> cube_of_blocks(int64_t side, int nranks) {
    std::vector<halo_block> blocks;
    for (const Numbers &at : indices_of({side, side, side}))
        blocks.push_back({int(int64_t(blocks.size()) * nranks / (side * side * side)),
                          {4 * at[0], 4 * at[1], 4 * at[2]},
                          {4, 4, 4},
                          0});
    return blocks;
}

Domain domain_of(const std::vector<halo_block> &blocks, int64_t side, int rank) {
    const halo_shape shape = shape_of({4 * side, 4 * side, 4 * side}, {1, 1, 1});
    halo_domain *domain;
    REQUIRE_OK(halo_domain_from_blocks(&shape, blocks.data(), blocks.size(), rank, &domain));
    return own(domain);
}

Cost cost_of_placing(int nranks) {
    const halo_shape shape = shape_of({4096, 4096, 4096}, {1, 1, 1});
    const halo_seating seating{nranks, std::min(nranks, 128), std::min(nranks, 16), 0, nullptr};
    (void)split(shape_of({1}, {0}), {}, 0, 1); // the last split is remembered
    halo_domain *domain;
    Cost cost;
    REQUIRE_OK(cost.add([&] { return halo_domain_split(&shape, nullptr, HALO_ORDER_C, 0, &seating, &domain); }));
    halo_domain_release(domain);
    return cost;
}

Cost cost_of_blocks(int64_t side, bool planned) {
    const std::vector<halo_block> blocks = cube_of_blocks(side, planned ? 1 : 1000);
    World world(1);
    Domain domain;
    REQUIRE_OK(world[0].cost.add([&] { return (domain = domain_of(blocks, side, 0)) ? HALO_OK : HALO_ERR_MEMORY; }));
    if (planned) add_fields(world[0], domain);
    REQUIRE_OK(world.commit());
    return world[0].cost;
}

Cost cost_of_numbers(int count) {
    World world(2);
    const Ints numbers = Dice(1).shuffled(2 * count);
    const halo_view view = dense(nullptr, {2 * int64_t{count}});
    for (int rank = 0; rank < 2; rank++)
        REQUIRE_OK(halo_spec_add_numbered(world[rank].spec, &view, HALO_TYPE_I32, count, &numbers[size_t(rank) * count],
                                          count, &numbers[size_t(!rank) * count]));
    REQUIRE_OK(world.commit());
    const Cost &a = world[0].cost, &b = world[1].cost;
    return {(a.seconds + b.seconds) / 2, (a.bytes + b.bytes) / 2, (a.steps + b.steps) / 2,
            (a.requested + b.requested) / 2};
}

Cost cost_of_faces(int count) {
    World world(1);
    Numbers memory(4 * size_t(count));
    for (int i = 0; i < count; i++) {
        const halo_view column = halo_view_slice(dense(memory.data(), {4, count}), 1, i, 1, 1);
        REQUIRE_OK(halo_spec_add_face(world[0].spec, halo_flow(i % 2), &column, 0, i / 2));
    }
    REQUIRE_OK(world.commit());
    return world[0].cost;
}

Cost cost_of_patches(int count, bool comb) {
    Numbers cells(2 * size_t(count), 4);
    if (comb) cells.insert(cells.end(), {4 * int64_t{count}, 4});
    const halo_patches patches{2, int(cells.size() / 2), cells.data()};
    const halo_seating seating{1, 1, 1, 0, nullptr};
    const int turn[] = {2, -1}, upright[] = {1, 2}, width[] = {1, 1};
    World world(1);
    Cost &cost = world[0].cost;
    halo_domain *made = nullptr;
    REQUIRE_OK(cost.add([&] { return halo_domain_split_patches(&patches, 0, &seating, &made); }));
    for (const int patch : Dice(1).shuffled(count)) {
        const int64_t east[] = {4, 0, 4, 4}, south[] = {0, 0, 4, 0}, backwards[] = {4, 0, 0, 0};
        const int64_t tooth[] = {4 * int64_t{patch}, 4, 4 * int64_t{patch} + 4, 4};
        REQUIRE_OK(cost.add([&] {
            return comb ? halo_domain_join(&made, patch, south, count, tooth, upright)
                        : halo_domain_join(&made, patch, east, (patch + 1) % count, backwards, turn);
        }));
    }
    const Domain domain = own(made);
    std::vector<halo_view> views;
    for (size_t i = 0; i < cells.size(); i += 2) views.push_back(dense(nullptr, {cells[i] + 2, cells[i + 1] + 2}));
    REQUIRE_OK(halo_spec_add_grid(world[0].spec, made, 0, views.data(), nullptr, width, nullptr, HALO_STENCIL_BOX));
    REQUIRE_OK(world.commit());
    return cost;
}
