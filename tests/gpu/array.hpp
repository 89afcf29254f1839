// One rank's block of a periodic 3-D grid, whose contents change from round to round. Loading and saving a round only
// enqueue, so a test can queue many rounds and check them afterwards.
#ifndef HALO_TESTS_GPU_ARRAY_HPP
#define HALO_TESTS_GPU_ARRAY_HPP

#include "sim/gpu.h"

#include <array>
#include <halo/halo.h>
#include <string>

using Cells = std::array<int64_t, 3>;
using Widths = std::array<int, 3>;

struct ArrayKind {
    Widths widths = {1, 1, 1};
    halo_datatype type = HALO_TYPE_F64;
    test_gpu_memory memory = TEST_GPU_PLAIN; // pinned memory makes a host field, unless it is named
    size_t offset = 0;                       // of the array in its allocation
    int seed = 0;
    halo_memory named = HALO_MEMORY_AUTO;
};

class Array {
public:
    Array(const halo_grid *grid, int block, const Cells &cells, int rounds, const ArrayKind &kind = {});
    Array(const Array &) = delete;
    ~Array();

    halo_view view() const;
    const int *widths() const { return kind_.widths.data(); }

    // Gives owned cells the round's values, and ghosts rubbish.
    void load(int round, void *stream);
    void save(int round, void *stream);

    // Empty if what was saved is right, with or without an exchange since the load; else the first fault.
    std::string fault(int round, bool exchanged = true) const;

private:
    template <class Visit>
    void for_each_value(int round, bool exchanged, Visit visit) const;
    void copy(void *to, const void *from, void *stream) const;
    char *record(int round, bool saved) const { return records_ + (2 * round + saved) * bytes_; }

    ArrayKind kind_;
    Cells cells_, first_, count_, extent_;
    size_t element_, bytes_;
    char *allocation_, *records_;
};

#endif
