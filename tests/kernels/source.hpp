// What the library generates for a list, with no device.
#ifndef HALO_TESTS_KERNELS_SOURCE_HPP
#define HALO_TESTS_KERNELS_SOURCE_HPP

#include "kernels/lists.hpp"
#include "support/catch.hpp"

extern "C" {
#include "kernels/gpu_source.h"
}

struct Generated : halo_gpu_layout {
    explicit Generated(const std::vector<halo_copy> &list) : halo_gpu_layout{} {
        REQUIRE_OK(halo_gpu_layout_init(this, list.data(), list.size()));
    }
    Generated(const Generated &) = delete;
    ~Generated() { halo_gpu_layout_clear(this); }

    const int64_t *shape(size_t group) const { return halo_gpu_layout_shape(this, group); }
    int64_t copies(size_t group) const { return table.items[HALO_GROUP_WORDS * group + 1] & UINT32_MAX; }
    int64_t items(size_t group) const { return copies(group) * shape(group)[HALO_SHAPE_UNITS]; }

    int tiled_groups() const {
        int count = 0;
        for (size_t group = 0; group < ngroups; group++) count += shape(group)[HALO_SHAPE_TILE_UNITS] > 0;
        return count;
    }

    std::string source() const {
        halo_text text{};
        halo_gpu_source_specialised(this, &text);
        return take(text);
    }

    static std::string table_source() {
        halo_text text{};
        halo_gpu_source_table(&text);
        return take(text);
    }

private:
    static std::string take(const halo_text &text) {
        REQUIRE_OK(text.status);
        std::string chars = text.chars;
        free(text.chars);
        return chars;
    }
};

#endif
