// Lists of copies whose two ends have their axes in different orders.
#ifndef HALO_TESTS_KERNELS_GPU_TURNS_HPP
#define HALO_TESTS_KERNELS_GPU_TURNS_HPP

#include "kernels/lists.hpp"

#include <algorithm>

// An end whose axes lie in `order`, fastest first, with `gap` elements after each row. Axis `flipped` runs backwards.
inline halo_end end_in_order(List &list, halo_datatype type, const List::Extents &extents, int slot,
                             const std::vector<int> &order, int64_t gap = 0, int flipped = -1) {
    const halo_type_info *info = halo_datatype_info(type);
    halo_end end = {slot, false, (list.slots[slot].bytes + 15) / 16 * 16, {}, nullptr};
    int64_t span = info->size;
    for (const int axis : order) {
        end.stride[axis] = span;
        span *= extents[axis] + (axis == order[0] ? gap : 0);
    }
    list.slots[slot] = {end.offset + span, std::max<int>(list.slots[slot].align, info->align)};
    if (flipped >= 0) {
        end.offset += (extents[flipped] - 1) * end.stride[flipped];
        end.stride[flipped] *= -1;
    }
    return end;
}

// Thin, ragged and whole tiles of any type, some with a sign, and some several times over.
inline List turns_list(uint64_t seed, int draws) {
    List list(seed, 2, 1);
    for (int draw = 0; draw < draws; draw++) {
        const halo_datatype type = list.any_type();
        List::Extents extents = {list.between(20, 70), list.between(0, 1) ? list.between(2, 5) : list.between(14, 40)};
        while (extents.size() < 5 && list.between(0, 2)) extents.push_back(list.between(2, 4));
        const int ndim = int(extents.size());
        std::vector<int> orders[2];
        for (std::vector<int> &order : orders)
            for (int axis = 0; axis < ndim; axis++) order.insert(order.begin() + list.between(0, axis), axis);
        if (orders[0] == orders[1]) std::swap(orders[1][0], orders[1][1]);
        const int64_t gaps[] = {list.between(0, 1) * 3, list.between(0, 2)};
        const int flipped = int(list.between(-1, ndim - 1));
        const bool negate = halo_datatype_info(type)->kind != HALO_CLASS_NONE && list.between(0, 1);
        for (int64_t times = list.between(1, 2); times > 0; times--) {
            const halo_end to = end_in_order(list, type, extents, int(list.between(0, 2)), orders[0], gaps[0]);
            halo_end from = end_in_order(list, type, extents, int(list.between(0, 2)), orders[1], gaps[1], flipped);
            from.negate = negate;
            list.add(type, extents, to, {from});
        }
    }
    return list;
}

// A plain transpose of rows x columns.
inline List transpose_list(halo_datatype type, int64_t rows, int64_t columns) {
    List list(0, 1, 1);
    const halo_end to = end_in_order(list, type, {rows, columns}, 0, {1, 0});
    list.add(type, {rows, columns}, to, {end_in_order(list, type, {rows, columns}, 1, {0, 1})});
    return list;
}

#endif
