#include "plan/world.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <deque>
#include <malloc.h>
#include <unordered_set>

Ints Dice::shuffled(int count) {
    Ints order;
    for (int i = 0; i < count; i++) {
        order.push_back(i);
        std::swap(order[size_t(roll(0, i))], order.back());
    }
    return order;
}

halo_cuts Dice::cuts() {
    if (one_in(3)) return {1 << 20, one_in(2) ? 1 << 20 : 8, 1 << 20};
    return {roll(1, 400), roll(1, 200), roll(1, 400)};
}

Domain own(halo_domain *domain) {
    return {domain, halo_domain_release};
}

halo_shape shape_of(const Numbers &cells, const Ints &periodic) {
    halo_shape shape;
    REQUIRE_OK(halo_shape_init(&shape, int(cells.size()), cells.data(), periodic.data()));
    return shape;
}

Domain split(const halo_shape &shape, const Ints &ranks, int rank, int nranks, int per_node, int per_numa) {
    const halo_seating seating{nranks, per_node, per_numa ? per_numa : per_node, rank, nullptr};
    halo_domain *domain = nullptr;
    REQUIRE_OK(
        halo_domain_split(&shape, ranks.empty() ? nullptr : ranks.data(), HALO_ORDER_C, rank, &seating, &domain));
    return own(domain);
}

halo_view dense(void *data, const Numbers &extent, halo_datatype type) {
    halo_view view = halo_view_dense(data, type, int(extent.size()), extent.data(), HALO_ORDER_C);
    view.memory = HALO_MEMORY_HOST;
    return view;
}

halo_view scattered(Dice &dice, Numbers &memory, const Numbers &extent) {
    halo_view view = dense(nullptr, extent);
    const bool plain = dice.one_in(3);
    const Ints order = dice.shuffled(view.ndim);
    int64_t size = 1, offset = 0;
    for (int i = view.ndim - 1; i >= 0; i--) {
        const int axis = plain ? i : order[i];
        const bool backwards = !plain && dice.one_in(5) && extent[axis] > 0;
        view.stride[axis] = (backwards ? -8 : 8) * size;
        if (backwards) offset += size * (extent[axis] - 1);
        size *= std::max<int64_t>(extent[axis], 1) + (!plain && dice.one_in(4));
    }
    memory.assign(size_t(size), -7);
    view.data = memory.data() + offset;
    return view;
}

std::vector<Numbers> indices_of(const Numbers &extent) {
    std::vector<Numbers> all;
    if (std::count(extent.begin(), extent.end(), 0) > 0) return all;
    Numbers at(extent.size());
    for (int axis = 0; axis >= 0;) {
        all.push_back(at);
        for (axis = int(at.size()) - 1; axis >= 0 && ++at[axis] == extent[axis]; axis--) at[axis] = 0;
    }
    return all;
}

int64_t &element(const halo_view &view, const Numbers &index) {
    char *at = static_cast<char *>(view.data);
    for (int axis = 0; axis < view.ndim; axis++) at += index[axis] * view.stride[axis];
    return *reinterpret_cast<int64_t *>(at);
}

namespace {

// Unlike REQUIRE, it costs nothing in an inner loop.
void insist(bool holds, const char *what) {
    if (!holds) FAIL(what);
}

char *address(const halo_end &end, const Numbers &at, const std::vector<char *> &base) {
    int64_t offset = end.offset;
    for (size_t axis = 0; axis < at.size(); axis++)
        offset += (axis == 0 && end.index ? end.index[at[0]] : at[axis]) * end.stride[axis];
    insist(base.at(size_t(end.slot)) != nullptr, "a copy uses a slot that has no memory");
    return base[size_t(end.slot)] + offset;
}

template <class T>
void evaluate(const halo_copy &copy, const std::vector<const char *> &from, char *to) {
    T result;
    std::memcpy(&result, copy.value, sizeof result);
    for (int k = 0; k < copy.nfrom; k++) {
        T value;
        std::memcpy(&value, from[size_t(k)], sizeof value);
        if (copy.from[k].negate) value = -value;
        result = k == 0                   ? value
                 : copy.op == HALO_OP_SUM ? result + value
                 : copy.op == HALO_OP_MIN ? std::min(result, value)
                                          : std::max(result, value);
    }
    std::memcpy(to, &result, sizeof result);
}

halo_cuts cuts_of(void *rank, int /*peer*/) {
    return static_cast<Rank *>(rank)->cuts;
}

double processor_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

double heap_bytes() {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    const struct mallinfo2 heap = mallinfo2();
    return double(heap.uordblks + heap.hblkhd);
#else
    return 0;
#endif
}

// A rank's buffers for one exchange.
struct Run {
    explicit Run(const Rank &rank) : schedule(rank.schedule), base(rank.bases()) {
        for (int i = 0; i < schedule.nsends; i++) add(schedule.sends[i].array < 0 ? schedule.sends[i].bytes : 0);
        for (int i = 0; i < schedule.nrecvs; i++) add(schedule.recvs[i].array < 0 ? schedule.recvs[i].bytes : 0);
        for (int i = 0; i < schedule.nscratch; i++) add(schedule.scratch_bytes[i]);
    }

    void add(int64_t bytes) { base.push_back(bytes ? buffers.emplace_back(size_t(bytes), 'x').data() : nullptr); }

    char *bytes_of(const halo_message &message, int slot) const {
        return message.array < 0 ? base[size_t(slot)] : base[size_t(message.array)] + message.offset;
    }

    const halo_schedule &schedule;
    std::vector<char *> base;
    std::deque<std::vector<char>> buffers;
};

void transfer(const Run &sender, int from, const Run &receiver, int to) {
    int recv = 0;
    const auto next_recv = [&] {
        while (recv < receiver.schedule.nrecvs && receiver.schedule.recvs[recv].peer != from) recv++;
        return recv < receiver.schedule.nrecvs;
    };
    for (int send = 0; send < sender.schedule.nsends; send++) {
        const halo_message &out = sender.schedule.sends[send];
        if (out.peer != to) continue;
        insist(from != to && next_recv(), "a message has no receiver");
        const halo_message &in = receiver.schedule.recvs[recv];
        insist(out.bytes > 0 && out.bytes == in.bytes && out.variable == in.variable, "the ends of a message differ");
        std::memcpy(receiver.bytes_of(in, halo_recv_slot(&receiver.schedule, recv++)),
                    sender.bytes_of(out, halo_send_slot(&sender.schedule, send)), size_t(out.bytes));
    }
    insist(!next_recv(), "a message has no sender");
}

} // namespace

void interpret(const halo_copy_list &copies, const std::vector<char *> &base) {
    std::unordered_set<const char *> written, read;
    for (size_t i = 0; i < copies.count; i++) {
        const halo_copy &copy = copies.items[i];
        std::vector<const char *> from(size_t(copy.nfrom));
        for (const Numbers &at : indices_of(Numbers(copy.extent, copy.extent + copy.ndim))) {
            char *to = address(copy.to, at, base);
            insist(written.insert(to).second, "an element is written twice");
            for (size_t k = 0; k < from.size(); k++)
                if ((from[k] = address(copy.from[k], at, base)) != to) read.insert(from[k]);
            (copy.type == HALO_TYPE_F64 ? evaluate<double> : evaluate<int64_t>)(copy, from, to);
        }
    }
    for (const char *source : read) insist(written.count(source) == 0, "an element is read and written");
}

bool Cost::weighs = false;

halo_status Cost::add(const std::function<halo_status()> &call) {
    if (weighs) bytes -= heap_bytes();
    const uint64_t steps_before = all_steps, requested_before = all_requested;
    const double start = processor_seconds();
    const halo_status status = call();
    seconds += processor_seconds() - start;
    steps += double(all_steps - steps_before);
    requested += double(all_requested - requested_before);
    if (weighs) bytes += heap_bytes();
    return status;
}

Rank::Rank(int rank, int nranks) {
    insist(halo_spec_create(rank, nranks, &spec) == HALO_OK, "no spec");
}

Rank::~Rank() {
    halo_mail_clear(&inbox);
    halo_mail_clear(&outbox);
    halo_schedule_clear(&schedule);
    halo_planner_destroy(planner);
    halo_spec_destroy(spec);
}

std::vector<char *> Rank::bases() const {
    int count;
    const halo_array *arrays = halo_spec_arrays(spec, &count);
    std::vector<char *> base;
    for (int i = 0; i < count; i++) base.push_back(static_cast<char *>(arrays[i].view.data));
    return base;
}

halo_status World::agree(int set) {
    std::map<size_t, std::pair<int, int64_t>> known;
    for (auto &[number, rank] : ranks_) {
        size_t count;
        const int64_t *facts = halo_planner_facts(rank.planner, set, &count);
        for (size_t i = 0; i < count; i++) {
            if (facts[i] == HALO_FACT_UNKNOWN) continue;
            const auto [first, value] = known.try_emplace(i, number, facts[i]).first->second;
            const halo_dispute dispute{i, {first, number}, {value, facts[i]}};
            if (value != facts[i]) return halo_planner_explain(rank.planner, set, &dispute);
        }
    }
    return HALO_OK;
}

void World::deliver() {
    for (auto &[number, rank] : ranks_) halo_mail_clear(&rank.inbox);
    for (auto &[number, rank] : ranks_) {
        for (size_t i = 0; i < rank.outbox.count; i++) {
            const halo_letter &letter = rank.outbox.items[i];
            const auto found = ranks_.find(letter.peer);
            if (found == ranks_.end()) continue;
            insist(halo_mail_write(&found->second.inbox, number, letter.bytes.items, letter.bytes.count) == HALO_OK,
                   "no memory for a letter");
            found->second.letters++;
            found->second.letter_bytes += letter.bytes.count;
        }
        halo_mail_clear(&rank.outbox);
    }
}

halo_status World::plan(int only) {
    const auto on_each = [&](int chosen, auto call) {
        for (auto &entry : ranks_)
            if (chosen < 0 || entry.first == chosen)
                HALO_TRY(entry.second.cost.add([&] { return call(entry.second); }));
        return HALO_OK;
    };
    const auto step = [](Rank &rank) { return halo_planner_step(rank.planner, &rank.inbox, &rank.outbox); };
    HALO_TRY(on_each(-1, [](Rank &rank) { return halo_planner_create(rank.spec, cuts_of, &rank, &rank.planner); }));
    for (int set = 0; set < HALO_FACT_SETS; set++) HALO_TRY(agree(set));
    for (int round = halo_planner_rounds(ranks_.begin()->second.planner); round > 0; round--) {
        HALO_TRY(on_each(-1, step));
        deliver();
    }
    HALO_TRY(on_each(only, step));
    return on_each(only, [](Rank &rank) {
        insist(rank.outbox.count == 0, "the last step writes a letter");
        HALO_TRY(halo_planner_schedule(rank.planner, &rank.schedule));
        return halo_schedule_check_overlap(&rank.schedule, rank.spec);
    });
}

halo_status World::commit() {
    for (int rank = 0; rank < nranks_; rank++) (*this)[rank];
    return plan(-1);
}

halo_status World::commit_one(int rank) {
    return plan(rank);
}

// Each step runs at a time that is legal and unkind: local copies first on even ranks, and last on odd ones.
void World::exchange() {
    std::deque<Run> runs;
    for (auto &[number, rank] : ranks_) {
        const Run &run = runs.emplace_back(rank);
        if (number % 2 == 0) interpret(rank.schedule.local, run.base);
        interpret(rank.schedule.pack, run.base);
    }
    for (int to = 0; to < nranks_; to++) {
        const Run &run = runs[size_t(to)];
        for (int from = 0; from < nranks_; from++) transfer(runs[size_t(from)], from, run, to);
        interpret(run.schedule.unpack, run.base);
        if (to % 2 == 1) interpret(run.schedule.local, run.base);
    }
}
