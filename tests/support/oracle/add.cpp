// Turns a scenario into the calls that a program would make.
#include "support/oracle/trial.hpp"

#include <algorithm>

namespace oracle {

namespace {

// The narrowest indices that hold the numbers, or at times wide ones anyway.
class Indices {
public:
    Indices(const Index &numbers, bool wide) : wide_(numbers), narrow_(numbers.begin(), numbers.end()) {
        type = wide || !std::equal(wide_.begin(), wide_.end(), narrow_.begin()) ? HALO_TYPE_I64 : HALO_TYPE_I32;
    }

    const void *from(size_t first) const {
        return type == HALO_TYPE_I64 ? static_cast<const void *>(wide_.data() + first) : narrow_.data() + first;
    }

    halo_datatype type;

private:
    Index wide_;
    std::vector<int32_t> narrow_;
};

const int *or_null(const Ints &numbers) {
    return numbers.empty() ? nullptr : numbers.data();
}

const int *unless_same(const Ints &hi, const Ints &lo) {
    return hi == lo ? nullptr : hi.data();
}

// Each patch gets the box's wall on the faces that look its way, whether or not they are joined.
void set_wall(halo_field *field, const Grid &grid, Heading outward, const Wall &wall) {
    const auto side = [](Heading heading) { return heading.sign < 0 ? HALO_SIDE_LOW : HALO_SIDE_HIGH; };
    if (grid.patches.empty()) ok(halo_field_set_wall(field, outward.axis, side(outward), wall.kind, wall.value.data()));
    for (int patch = 0; patch < static_cast<int>(grid.patches.size()); patch++) {
        const Heading own = grid.patches[patch].own(outward);
        ok(halo_field_set_patch_wall(field, patch, own.axis, side(own), wall.kind, wall.value.data()));
    }
}

void set_choices(halo_field *field, const Grid &grid, const Choices &choices) {
    if (!choices.depth_lo.empty())
        ok(halo_field_set_depth(field, choices.depth_lo.data(), unless_same(choices.depth_hi, choices.depth_lo)));
    for (const Direction &direction : choices.directions)
        ok(halo_field_add_direction(field, direction.sides.data(), static_cast<int>(direction.components.size()),
                                    or_null(direction.components)));
    for (int end = 0; end < static_cast<int>(choices.walls.size()); end++)
        if (const Wall &wall = choices.walls[end]; wall.kind != HALO_WALL_NONE)
            set_wall(field, grid, {end / 2, end % 2 == 0 ? -1 : 1}, wall);
    if (choices.hole) ok(halo_field_set_hole(field, choices.hole->data()));
}

Added add_field(halo_plan *plan, const Arrays &arrays, const Field &field) {
    Added added{};
    for (size_t block = 0; block < field.arrays.size(); block++)
        if (field.grid->blocks[block].rank == my_rank()) added.arrays.push_back(field.arrays[block]);
    const std::vector<halo_view> views = views_of(arrays, added.arrays);
    const bool has_cells = std::any_of(added.arrays.begin(), added.arrays.end(), [](int a) { return a >= 0; });
    const halo_view *given = has_cells ? views.data() : nullptr;
    const Choices &choices = field.choices[my_rank()];
    const int *lo = choices.lo.data(), *hi = unless_same(choices.hi, choices.lo);
    if (field.staggered.empty())
        ok(halo_plan_add_field(plan, field.grid->handle, given, lo, hi, choices.stencil, &added.field));
    else
        ok(halo_plan_add_staggered(plan, field.grid->handle, given, field.staggered.data(), lo, hi, choices.stencil,
                                   &added.field));
    set_choices(added.field, *field.grid, choices);
    for (int axis = 0; axis < field.grid->ndim(); axis++)
        if (field.is_antiperiodic(axis)) ok(halo_field_set_antiperiodic(added.field, axis));
    if (field.zero_pivots) ok(halo_field_set_zero_pivots(added.field));
    if (field.shared != HALO_SHARED_KEEP) ok(halo_field_set_shared(added.field, field.shared));
    return added;
}

void add_fields(halo_plan *plan, const Arrays &arrays, std::vector<Added> &added) {
    std::vector<halo_field *> vector;
    for (const Field &field : arrays.scenario().fields) {
        added.push_back(add_field(plan, arrays, field));
        if (field.component < 0) continue;
        if (field.grid->patches.empty() && my_rank() % 3 == 1) {
            ok(halo_field_set_component(added.back().field, field.component));
            continue;
        }
        vector.resize(std::max<size_t>(vector.size(), field.component + 1));
        vector[field.component] = added.back().field;
    }
    const auto set = arrays.scenario().pair ? halo_plan_set_pair : halo_plan_set_vector;
    if (!vector.empty()) ok(set(plan, static_cast<int>(vector.size()), vector.data()));
}

Added add_numbered(halo_plan *plan, const Arrays &arrays, const Numbering &part) {
    Index numbers = part.owned;
    numbers.insert(numbers.end(), part.ghosts.begin(), part.ghosts.end());
    const Indices indices(numbers, numbers.size() % 2 == 0);
    Added added{nullptr, {part.array}};
    const std::vector<halo_view> views = views_of(arrays, added.arrays);
    ok(halo_plan_add_numbered(plan, part.array < 0 ? nullptr : views.data(), indices.type,
                              static_cast<int64_t>(part.owned.size()), indices.from(0),
                              static_cast<int64_t>(part.ghosts.size()), indices.from(part.owned.size()), &added.field));
    return added;
}

struct Call {
    const Transfer *transfer;
    bool send;

    const End &end() const { return send ? transfer->send : transfer->recv; }
    int peer() const { return (send ? transfer->recv : transfer->send).rank; }

    // Shuffles a rank's calls, but keeps repeats in their order.
    uint64_t place() const { return mix(mix(mix(end().rank, peer()), transfer->tag), send ? 1 : 0); }
};

void add_end(halo_plan *plan, const Arrays &arrays, const Call &call, std::vector<Added> &added) {
    const End &end = call.end();
    const halo_view view = arrays.view(end.array);
    const auto known = std::find_if(added.begin(), added.end(), [&](auto &a) { return a.arrays == Ints{end.array}; });
    halo_field *field = known == added.end() ? nullptr : known->field;
    if (end.entries) {
        if (field == nullptr) ok(halo_plan_add_list(plan, &view, &field));
        const Indices indices(*end.entries, end.entries->size() % 2 == 0);
        ok((call.send ? halo_field_add_send : halo_field_add_recv)(field, call.peer(), call.transfer->tag, indices.type,
                                                                   static_cast<int64_t>(end.entries->size()),
                                                                   indices.from(0)));
    } else {
        ok((call.send ? halo_plan_add_send : halo_plan_add_recv)(plan, &view, call.peer(), call.transfer->tag, &field));
        if (call.send && call.transfer->variable) ok(halo_field_set_count(field, 0));
    }
    if (known == added.end()) added.push_back({field, {end.array}});
}

void add_transfers(halo_plan *plan, const Arrays &arrays, std::vector<Added> &added) {
    std::vector<Call> calls;
    for (const Transfer &transfer : arrays.scenario().transfers)
        for (const bool send : {true, false})
            if (const Call call{&transfer, send}; call.end().rank == my_rank()) calls.push_back(call);
    std::stable_sort(calls.begin(), calls.end(), [](const Call &a, const Call &b) { return a.place() < b.place(); });
    for (const Call &call : calls) add_end(plan, arrays, call, added);
}

} // namespace

std::vector<halo_view> views_of(const Arrays &arrays, const Ints &numbers) {
    halo_view nonsense{};
    nonsense.ndim = 99;
    std::vector<halo_view> views;
    for (const int array : numbers) views.push_back(array < 0 ? nonsense : arrays.view(array));
    return views;
}

std::vector<Added> add_to_plan(halo_plan *plan, const Arrays &arrays) {
    const Scenario &scenario = arrays.scenario();
    // Where the faces and the reversal stand among the calls is each rank's own business.
    const bool early = my_rank() % 2 == 1;
    std::vector<Added> added;
    if (early && scenario.reverse) ok(halo_plan_set_reverse(plan, *scenario.reverse));
    if (early) add_transfers(plan, arrays, added);
    add_fields(plan, arrays, added);
    for (const auto &parts : scenario.numbered) added.push_back(add_numbered(plan, arrays, parts[my_rank()]));
    if (!early) add_transfers(plan, arrays, added);
    if (!early && scenario.reverse) ok(halo_plan_set_reverse(plan, *scenario.reverse));
    return added;
}

} // namespace oracle
