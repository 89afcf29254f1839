// Random numbers that are the same with every standard library, so that a seed repeats a case anywhere.
#ifndef HALO_TESTS_ORACLE_RANDOM_HPP
#define HALO_TESTS_ORACLE_RANDOM_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace oracle {

// One step of SplitMix64.
inline uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t x = a + (b + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

class Random {
public:
    explicit Random(uint64_t seed) : seed_(mix(seed, 0)) {}

    uint64_t bits() { return mix(seed_, drawn_++); }

    // Both ends are included.
    int between(int64_t least, int64_t most) { return static_cast<int>(least + bits() % (most - least + 1)); }
    int below(size_t count) { return static_cast<int>(bits() % count); }
    bool one_in(int count) { return below(count) == 0; }

    template <class T>
    T pick(std::initializer_list<T> items) {
        return items.begin()[below(items.size())];
    }

    template <class T>
    void shuffle(std::vector<T> &items) {
        for (size_t i = items.size(); i > 1; i--) std::swap(items[i - 1], items[below(i)]);
    }

private:
    uint64_t seed_, drawn_ = 0;
};

} // namespace oracle

#endif
