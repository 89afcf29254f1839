// Faces and lists, the messages that carry them, and the single copy.
#include "plan/world.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace {

using Elements = std::vector<int64_t *>;

Numbers shape_with(Dice &dice, int64_t count) {
    Numbers extent(size_t(dice.roll(count != 1, 3)), 1);
    for (int64_t factor = 2; count > 1; factor++)
        for (; count % factor == 0; count /= factor) extent[size_t(dice.roll(0, int(extent.size()) - 1))] *= factor;
    return extent;
}

Elements elements_of(const halo_view &view) {
    Elements all;
    for (const Numbers &at : indices_of(Numbers(view.extent, view.extent + view.ndim)))
        all.push_back(&element(view, at));
    return all;
}

// Random pairs of ends, with the elements that each pair joins.
struct Traffic {
    Traffic(unsigned seed, bool reversed) : dice(seed), nranks(dice.roll(1, 3)), world(nranks), reverse(reversed) {
        for (int rank = 0; rank < nranks; rank++) {
            memories.emplace_back(1000);
            world[rank].cuts = dice.cuts();
            if (reverse) REQUIRE_OK(halo_spec_set_reverse(world[rank].spec, HALO_OP_SUM));
        }
        for (int pairs = dice.roll(1, 8); pairs > 0; pairs--) {
            const int from = dice.roll(0, nranks - 1), to = dice.roll(0, nranks - 1), tag = dice.roll(0, 2);
            const int64_t count = int64_t{dice.roll(1, 6)} * dice.roll(1, 6) * dice.roll(1, 6);
            const Numbers shape = shape_with(dice, count);
            const Elements sent = add(HALO_FLOW_SEND, from, to, tag, shape);
            const Elements received =
                add(HALO_FLOW_RECV, to, from, tag, dice.one_in(2) ? shape : shape_with(dice, count));
            for (size_t i = 0; i < sent.size(); i++) joined.emplace_back(sent[i], received[i]);
        }
        for (Numbers &memory : memories)
            for (int64_t &value : memory) value = dice.roll(1, 1000000);
    }

    Elements add(halo_flow flow, int rank, int peer, int tag, const Numbers &shape) {
        if (!shape.empty() && dice.one_in(3)) return add_list(flow, rank, peer, tag, shape);
        halo_view view = scattered(dice, memories.emplace_back(), shape);
        if (flow == HALO_FLOW_SEND && dice.one_in(2)) {
            // Sent faces of a rank lie over one another.
            const auto offset = static_cast<int64_t *>(view.data) - memories.back().data();
            view.data = memories[size_t(rank)].data() + offset + dice.roll(0, 9);
            if (view.ndim > 0 && dice.one_in(5)) view.stride[0] = 0;
        } else if (dice.one_in(5)) {
            view.memory = HALO_MEMORY_DEVICE;
        }
        REQUIRE_OK(halo_spec_add_face(world[rank].spec, flow, &view, peer, tag));
        return elements_of(view);
    }

    Elements add_list(halo_flow flow, int rank, int peer, int tag, Numbers shape) {
        const int count = int(shape[0]), entries = count + dice.roll(0, 5), kind = dice.roll(0, 2);
        shape[0] = entries;
        const halo_view view = scattered(dice, memories.emplace_back(), shape);
        Ints index = dice.shuffled(entries);
        if (kind == 0) std::sort(index.begin(), index.end() - dice.roll(0, entries / 4));
        index.resize(size_t(count));
        for (int &entry : index)
            if (kind == 1 && flow == HALO_FLOW_SEND) entry = dice.roll(0, entries - 1);
        halo_spec *spec = world[rank].spec;
        REQUIRE_OK(halo_spec_add_list(spec, &view));
        REQUIRE_OK(halo_spec_add_indices(spec, halo_spec_field_count(spec) - 1, flow, peer, tag, HALO_TYPE_I32, count,
                                         index.data()));
        Elements all;
        for (const int entry : index)
            for (int64_t *one : elements_of(halo_view_slice(view, 0, entry, 1, 1))) all.push_back(one);
        return all;
    }

    // Leaves the memory as it was, and returns what an exchange should make of it.
    std::deque<Numbers> predict() {
        const std::deque<Numbers> before = memories;
        for (const auto &[sent, received] : joined) reverse ? *sent += *received : *received = *sent;
        std::deque<Numbers> after = memories;
        for (size_t i = 0; i < before.size(); i++) std::copy(before[i].begin(), before[i].end(), memories[i].begin());
        return after;
    }

    Dice dice;
    int nranks;
    World world;
    bool reverse;
    std::deque<Numbers> memories; // first each rank's common one
    std::vector<std::pair<int64_t *, int64_t *>> joined;
};

// Two ranks side by side on axis 0, with periodic fields whose arrays come later.
void add_fields(World &world, const Numbers &block, const Ints &width, const std::vector<halo_datatype> &types,
                const Ints &ranks = {2, 1, 1}) {
    Numbers cells, extent;
    for (size_t a = 0; a < 3; a++) {
        cells.push_back(block[a] * ranks[a]);
        extent.push_back(block[a] + 2 * int64_t{width[a]});
    }
    for (int rank = 0; rank < 2; rank++) {
        const Domain domain = split(shape_of(cells, {1, 1, 1}), ranks, rank, 2);
        for (const halo_datatype type : types) {
            const halo_view view = dense(nullptr, extent, type);
            REQUIRE_OK(halo_spec_add_grid(world[rank].spec, domain.get(), 1, &view, nullptr, width.data(), nullptr,
                                          HALO_STENCIL_BOX));
        }
    }
}

Numbers sizes_of(const halo_message messages[], int count) {
    Numbers sizes;
    for (int i = 0; i < count; i++) sizes.push_back(messages[i].bytes);
    return sizes;
}

// One message's single copy, from the offer to its copies.
struct Direct {
    Direct(World &world, int from, int send, int to, int recv, int capacity) : base(world[to].bases()) {
        Ints arrays(size_t(capacity) + 1);
        halo_mail mail{};
        REQUIRE_OK(halo_planner_offer_direct(world[from].planner, &world[from].schedule, send, capacity, arrays.data(),
                                             &offered, &mail));
        halo_reader letter = halo_letter_open(halo_mail_find(&mail, to));
        REQUIRE_OK(halo_planner_accept_direct(world[to].planner, &world[to].schedule, recv, &letter, int(base.size()),
                                              &pool, &copies, &accepted, &span));
        REQUIRE(letter.left == 0);
        halo_mail_clear(&mail);
        for (int i = 0; i < offered; i++) base.push_back(world[from].bases()[size_t(arrays[size_t(i)])]);
    }
    Direct(const Direct &) = delete;
    ~Direct() {
        free(copies.items);
        halo_pool_clear(&pool);
    }

    std::vector<char *> base;
    int offered = 0, accepted = 0;
    int64_t span = 0;
    halo_pool pool{};
    halo_copy_list copies{};
};

} // namespace

TEST_CASE("faces and lists of any shapes pair up in index order, forward and in reverse") {
    for (unsigned seed = 0; seed < 400; seed++) {
        INFO("seed " << seed);
        Traffic traffic(seed, seed % 2 == 1);
        const std::deque<Numbers> expected = traffic.predict();
        REQUIRE_OK(traffic.world.commit());
        traffic.world.exchange();
        REQUIRE((traffic.memories == expected));
    }
}

TEST_CASE("a reverse plan reads a face that it also combines into as it was at start") {
    World world(2);
    Numbers data[] = {{1, 2, 3}, {10, 20, 30}};
    for (int rank = 0; rank < 2; rank++) {
        const halo_view view = dense(data[rank].data(), {3});
        world[rank].cuts.in_place = 1;
        for (const halo_flow flow : {HALO_FLOW_SEND, HALO_FLOW_RECV})
            for (int peer = 0; peer < 2; peer++) REQUIRE_OK(halo_spec_add_face(world[rank].spec, flow, &view, peer, 0));
        REQUIRE_OK(halo_spec_set_reverse(world[rank].spec, HALO_OP_SUM));
    }
    REQUIRE_OK(world.commit());
    world.exchange();
    CHECK(data[0] == Numbers{12, 24, 36});
    CHECK(data[1] == Numbers{21, 42, 63});
    CHECK(world[0].schedule.ordered);

    halo_array *arrays = halo_spec_arrays(world[0].spec, nullptr);
    arrays[0].view.data = data[1].data();
    REQUIRE_FAILS(halo_schedule_check_aliases(&world[0].schedule, world[0].spec), HALO_ERR_ARGUMENT, "moved together");
    arrays[1].view.data = data[1].data();
    REQUIRE_OK(halo_schedule_check_aliases(&world[0].schedule, world[0].spec));
}

TEST_CASE("a reverse schedule notices each rebind that makes its arrays collide, and no other") {
    const bool bound = GENERATE(false, true);
    Numbers memory(400);
    World world(1);
    halo_spec *spec = world[0].spec;
    // Twenty columns of a matrix are combined into, and one array is read for all of them.
    const auto column = [&](int j) { return halo_view_slice(dense(memory.data(), {10, 40}), 1, j, 1, 1); };
    for (int i = 0; i < 40; i++) {
        halo_view face = column(i < 20 ? i : 20);
        if (!bound) face.data = nullptr;
        REQUIRE_OK(halo_spec_add_face(spec, i < 20 ? HALO_FLOW_SEND : HALO_FLOW_RECV, &face, 0, 0));
    }
    REQUIRE_OK(halo_spec_set_reverse(spec, HALO_OP_SUM));
    REQUIRE_OK(world.commit());

    Dice dice(1);
    halo_array *arrays = halo_spec_arrays(spec, nullptr);
    for (int round = 0; round < 40; round++) {
        const Ints places = dice.shuffled(40);
        for (int i = 0; i < 40; i++) arrays[i].view = column(places[i < 20 ? i : i % 21]);
        if (round > 0) REQUIRE_OK(halo_schedule_check_aliases(&world[0].schedule, spec));
        arrays[round % 20].view = column(places[(round + dice.roll(1, 19)) % 20]);
        REQUIRE_FAILS(halo_schedule_check_aliases(&world[0].schedule, spec), HALO_ERR_ARGUMENT,
                      "overlap as they did not");
    }
}

TEST_CASE("one face that many peers contribute to is one copy, whatever its size") {
    World world(9);
    int64_t start = 0;
    const halo_view face = dense(&start, {1 << 20, 1 << 10}), other = dense(nullptr, {1 << 20, 1 << 10});
    for (int rank = 0; rank < 9; rank++) {
        world[rank].cuts = {INT64_C(1) << 40, 1, 1};
        REQUIRE_OK(halo_spec_set_reverse(world[rank].spec, HALO_OP_SUM));
        if (rank == 0) continue;
        REQUIRE_OK(halo_spec_add_face(world[0].spec, HALO_FLOW_SEND, &face, rank, 0));
        REQUIRE_OK(halo_spec_add_face(world[rank].spec, HALO_FLOW_RECV, &other, 0, 0));
    }
    REQUIRE_OK(world.commit());
    REQUIRE(world[0].copies() == 1);
    CHECK(world[0].schedule.unpack.items[0].nfrom == 9);
}

TEST_CASE("numbered ghosts find their owners") {
    for (unsigned seed = 0; seed < 60; seed++) {
        INFO("seed " << seed);
        Dice dice(seed);
        const int nranks = dice.roll(1, 5), total = dice.roll(1, 200);
        const int64_t start = seed % 3 == 0 ? INT64_MAX - 200 * 5000 : 4000, gap = seed % 4 == 0 ? 5000 : 1;
        const bool reverse = dice.one_in(2), in_order = dice.one_in(2);
        std::vector<Numbers> numbers(nranks), memory(nranks);
        const Ints order = dice.shuffled(total);
        for (int i = 0; i < total; i++) numbers[i * nranks / total].push_back(start + gap * (in_order ? i : order[i]));

        World world(nranks);
        std::vector<halo_view> views;
        std::map<int64_t, int64_t> uses;
        Numbers nowned;
        for (int rank = 0; rank < nranks; rank++) {
            Numbers &own = numbers[rank];
            nowned.push_back(int64_t(own.size()));
            for (int i = dice.roll(0, 3) * 20; i > 0; i--)
                uses[own.emplace_back(start + gap * dice.roll(0, total - 1))]++;
            const int64_t count = int64_t(own.size());
            views.push_back(scattered(dice, memory[rank], {count, 2}));
            for (const Numbers &at : indices_of({count, 2}))
                element(views[rank], at) = reverse || at[0] < nowned[rank] ? own[at[0]] - start + at[1] : -1;
            world[rank].cuts = dice.cuts();
            REQUIRE_OK(halo_spec_add_numbered(world[rank].spec, count ? &views[rank] : nullptr, HALO_TYPE_I64,
                                              nowned[rank], own.data(), count - nowned[rank],
                                              own.data() + nowned[rank]));
            if (reverse) REQUIRE_OK(halo_spec_set_reverse(world[rank].spec, HALO_OP_SUM));
        }
        REQUIRE_OK(world.commit());
        world.exchange();
        for (int rank = 0; rank < nranks; rank++) {
            for (const Numbers &at : indices_of({views[rank].extent[0], 2})) {
                const int64_t number = numbers[rank][at[0]],
                              times = reverse && at[0] < nowned[rank] ? 1 + uses[number] : 1;
                if (element(views[rank], at) != times * (number - start + at[1])) FAIL("number " << number);
            }
        }
    }
}

TEST_CASE("long runs of indices become boxes") {
    World world(2);
    Numbers index{7, 3, 5};
    for (int i = 0; i < 100; i++) index.push_back(1000 - 2 * i);
    for (int i = 0; i < 100; i++) index.push_back(100 + i);
    const halo_view list = dense(nullptr, {1001}), face = dense(nullptr, {203});
    REQUIRE_OK(halo_spec_add_list(world[0].spec, &list));
    REQUIRE_OK(halo_spec_add_indices(world[0].spec, 0, HALO_FLOW_SEND, 1, 0, HALO_TYPE_I64, 203, index.data()));
    REQUIRE_OK(halo_spec_add_face(world[1].spec, HALO_FLOW_RECV, &face, 0, 0));
    REQUIRE_OK(world.commit());
    halo_text text{};
    halo_schedule_print(&world[0].schedule, &text);
    CHECK(std::string(text.chars) == "send 0: 1624 bytes to rank 1\n"
                                     "pack I64 (3): to send 0+0 by (8), from array 0+0 indexed by (8)\n"
                                     "pack I64 (100): to send 0+24 by (8), from array 0+8000 by (-16)\n"
                                     "pack I64 (100): to send 0+824 by (8), from array 0+800 by (8)\n");
    free(text.chars);
}

TEST_CASE("fields of all types share one message, each aligned, and own images need none") {
    World world(2);
    add_fields(world, {3, 3, 3}, {1, 1, 1}, {HALO_TYPE_I8, HALO_TYPE_C128, HALO_TYPE_I16, HALO_TYPE_F64});
    REQUIRE_OK(world.commit());
    const halo_schedule &schedule = world[0].schedule;
    CHECK(schedule.nsends == 1);
    CHECK(schedule.nscratch == 0);
    CHECK(!schedule.ordered);
    CHECK(schedule.local.count == 4 * 8);
    REQUIRE(schedule.pack.count == 4 * 18);
    for (size_t i = 0; i < schedule.pack.count; i++) {
        const halo_copy &copy = schedule.pack.items[i];
        CHECK(copy.from[0].slot == int(i / 18));
        CHECK(copy.to.offset % halo_datatype_info(copy.type)->size == 0);
    }
}

TEST_CASE("the receiver's cuts fall between fields, and keep the two sides of an axis together") {
    World world(2);
    add_fields(world, {16, 16, 16}, {0, 0, 1}, {HALO_TYPE_F64, HALO_TYPE_F64}, {1, 1, 2});
    world[0].cuts.chunk = 6000;
    world[1].cuts.chunk = 2100;
    REQUIRE_OK(world.commit());
    const halo_schedule &schedule = world[0].schedule;
    CHECK(sizes_of(schedule.recvs, schedule.nrecvs) == Numbers{4096, 4096});
    CHECK(sizes_of(schedule.sends, schedule.nsends) == Numbers{2048, 2048, 2048, 2048});
    REQUIRE(schedule.pack.count == 8);
    for (size_t i = 0; i < 8; i += 2) {
        const halo_copy &one = schedule.pack.items[i], &other = schedule.pack.items[i + 1];
        CHECK(one.to.slot == other.to.slot);
        CHECK(std::abs(one.from[0].offset - other.from[0].offset) == 15 * 8);
    }
}

TEST_CASE("large contiguous faces travel in place, until a layout changes") {
    World world(2);
    add_fields(world, {4, 32, 32}, {1, 0, 0}, {HALO_TYPE_F64});
    world[0].cuts = world[1].cuts = {1000, 4096, 6144};
    REQUIRE_OK(world.commit());
    halo_schedule &schedule = world[0].schedule;
    const Numbers sizes{6144, 2048, 6144, 2048};
    CHECK(sizes_of(schedule.sends, schedule.nsends) == sizes);
    CHECK(world[0].copies() == 0);
    CHECK(schedule.recvs[3].offset == 5 * 8192 + 6144);

    const int axes[] = {2, 1, 0};
    const halo_view turned = halo_view_permute(dense(nullptr, {32, 32, 6}, HALO_TYPE_F64), axes);
    REQUIRE_OK(halo_spec_set_views(world[0].spec, 0, &turned));
    halo_schedule_clear(&schedule);
    REQUIRE_OK(halo_planner_schedule(world[0].planner, &schedule));
    CHECK(sizes_of(schedule.sends, schedule.nsends) == sizes);
    CHECK(world[0].copies() == 8);
}

TEST_CASE("a variable face is one message in place, or a loopback") {
    World world(2);
    const halo_view face = dense(nullptr, {3, 5});
    for (int peer = 0; peer < 2; peer++) {
        world[peer].cuts = {16, 1000, 16};
        REQUIRE_OK(halo_spec_add_face(world[0].spec, HALO_FLOW_SEND, &face, peer, 4));
        REQUIRE_OK(halo_spec_set_variable(world[0].spec, peer));
    }
    for (int rank = 0; rank < 2; rank++) REQUIRE_OK(halo_spec_add_face(world[rank].spec, HALO_FLOW_RECV, &face, 0, 4));
    REQUIRE_OK(world.commit());
    const halo_schedule &sender = world[0].schedule, &receiver = world[1].schedule;
    REQUIRE(sizes_of(receiver.recvs, receiver.nrecvs) == Numbers{120});
    CHECK((receiver.recvs[0].variable && receiver.recvs[0].array == 0 && sender.sends[0].array == 1));
    REQUIRE(sender.nloopbacks == 1);
    CHECK((sender.loopbacks[0].from == 0 && sender.loopbacks[0].to == 2));
}

TEST_CASE("a single copy has the effect of its message") {
    int taken = 0, spans = 0;
    for (unsigned seed = 0; seed < 1500; seed += 2) {
        INFO("seed " << seed);
        Traffic traffic(seed, false);
        if (traffic.nranks != 2) continue;
        World &world = traffic.world;
        const std::deque<Numbers> before = traffic.memories, expected = traffic.predict();
        REQUIRE_OK(world.commit());
        for (int i = 0; i < world[0].schedule.nsends; i++) {
            const Direct direct(world, 0, i, 1, i, 4);
            if (direct.accepted == 0) continue;
            const halo_message &message = world[1].schedule.recvs[i];
            interpret(direct.copies, direct.base);
            if (direct.span != INT64_MIN)
                std::copy_n(direct.base.back() + direct.span, message.bytes,
                            direct.base[message.array] + message.offset);
            (direct.span == INT64_MIN ? taken : spans)++;
            int64_t changed = 0;
            for (size_t m = 0; m < before.size(); m++) {
                for (size_t k = 0; k < before[m].size(); k++) {
                    const int64_t value = std::exchange(traffic.memories[m][k], before[m][k]);
                    changed += value != before[m][k];
                    if (value != before[m][k] && value != expected[m][k]) FAIL("a wrong value");
                }
            }
            REQUIRE(changed * 8 == message.bytes);
        }
    }
    CHECK(taken > 5);
    CHECK(spans > 5);
}

TEST_CASE("a message that arrives in place takes the single copy only as a span") {
    const bool gaps = GENERATE(false, true);
    World world(2);
    const halo_view whole = dense(nullptr, {8, 512}), rows = halo_view_slice(dense(nullptr, {8, 600}), 1, 0, 512, 1);
    REQUIRE_OK(halo_spec_add_face(world[0].spec, HALO_FLOW_SEND, gaps ? &rows : &whole, 1, 0));
    REQUIRE_OK(halo_spec_add_face(world[1].spec, HALO_FLOW_RECV, &whole, 0, 0));
    REQUIRE_OK(world.commit());
    REQUIRE(world[1].schedule.recvs[0].array == 0);
    const Direct direct(world, 0, 0, 1, 0, 1);
    CHECK(direct.offered == 1);
    CHECK(direct.accepted == (gaps ? 0 : 1));
    CHECK(direct.span == (gaps ? INT64_MIN : 0));
    CHECK(direct.copies.count == 0);
}

TEST_CASE("the single copy is offered for long rows in few arrays") {
    const auto offered = [](const Ints &ranks, int capacity) {
        World world(2);
        add_fields(world, {64, 64, 64}, {2, 2, 2}, {HALO_TYPE_F64, HALO_TYPE_F64}, ranks);
        REQUIRE_OK(world.commit());
        const Direct direct(world, 0, 0, 1, 0, capacity);
        CHECK(direct.accepted == direct.offered);
        CHECK(direct.copies.count == (direct.offered ? world[1].schedule.unpack.count : 0));
        return direct.offered;
    };
    CHECK(offered({2, 1, 1}, 2) == 2);
    CHECK(offered({2, 1, 1}, 1) == 0);
    CHECK(offered({1, 1, 2}, 2) == 0);
}
