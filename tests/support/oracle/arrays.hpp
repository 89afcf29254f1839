// This rank's arrays of a scenario: where they lie, what they hold, and what an exchange should make of them.
#ifndef HALO_TESTS_ORACLE_ARRAYS_HPP
#define HALO_TESTS_ORACLE_ARRAYS_HPP

#include "support/oracle/buffer.hpp"
#include "support/oracle/links.hpp"
#include "support/oracle/random.hpp"

#include <map>

namespace oracle {

// Every element of each of this rank's arrays, in index order.
using Contents = std::map<int, std::vector<Value>>;

class Arrays {
public:
    // Layouts and kinds of memory come from `seed` and the rank. Nothing here involves a peer.
    Arrays(halo_context *ctx, Scenario scenario, uint64_t seed, Placement placement = default_placement());
    ~Arrays();

    const Scenario &scenario() const { return scenario_; }
    void *stream() const { return stream_; }
    halo_view view(int array) const;
    Memory memory_of(int array) const { return stores_.at(store_of(array)).buffer->memory(); }

    // Frees a group's allocations, and makes new ones in which the arrays start `shift` bytes past a cache line.
    void move(int group, std::optional<Memory> memory = {}, std::optional<int> shift = {});

    // The values of all ranks are a function of the round, so that any rank can predict them.
    Contents draw(int64_t round, Numbers numbers) const;
    void write(const Contents &contents);

    // Fails if a byte outside the arrays has changed. The arrays must be written again afterwards.
    Contents take();

    void fill(int64_t round) { write(draw(round, numbers_)); }
    void verify_untouched(int64_t round) { compare(take(), draw(round, numbers_)); }

    // `limits` holds, for the array of each variable face that is sent, how many elements were.
    void verify_exchanged(int64_t round, const std::map<int, int64_t> &limits = {});

    void compare(const Contents &found, const Contents &expected) const;

private:
    // An allocation, with one array or two partners.
    struct Store {
        Ints arrays;
        Index stride, offsets; // in bytes; the offsets of the elements count from the start of the padded array
        int64_t origin, bytes, start;
        halo_memory named;
        Bytes image;
        std::unique_ptr<Buffer> buffer;
    };

    int store_of(int array) const;
    int64_t start_of(int array) const;
    void lay_out(Store &store, const Layout &layout) const;
    void allocate(Store &store, bool device, std::optional<Memory> memory, std::optional<int> shift);
    Value value_of(int64_t round, Numbers numbers, Element element) const;
    Contents predict(int64_t round, const std::map<int, int64_t> &limits) const;
    std::string describe(Element element) const;

    halo_context *ctx_;
    Scenario scenario_;
    Links links_;
    Numbers numbers_;
    Random random_;
    std::map<int, Store> stores_; // by their first array
    void *stream_ = nullptr;
};

} // namespace oracle

#endif
