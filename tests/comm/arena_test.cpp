#include "support/catch.hpp"

#include <cstring>
#include <random>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" {
#include "comm/arena.h"
}

namespace {

// The basic blocks of the arena's code that have run.
double steps;

struct Arena : halo_arena {
    Arena() : halo_arena() { REQUIRE_OK(halo_arena_open(this, 2)); }
    ~Arena() { halo_arena_close(this); }
    Arena(const Arena &) = delete;
    Arena &operator=(const Arena &) = delete;

    halo_lease take(size_t bytes) {
        halo_lease lease;
        REQUIRE_OK(halo_arena_lease(this, bytes, &lease));
        REQUIRE_OK(halo_mapping_reserve(&mapping, lease.offset, lease.bytes));
        return lease;
    }

    struct stat file() const {
        struct stat status = {};
        REQUIRE(fstat(halo_descriptor_number(&mapping.file), &status) == 0);
        return status;
    }
};

// Makes `count` leases, returns every other one, makes as many that fit none of those gaps, and returns them all.
double steps_with_gaps(size_t count) {
    Arena arena;
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    std::vector<halo_lease> leases(count);
    const double before = steps;
    for (halo_lease &lease : leases) REQUIRE_OK(halo_arena_lease(&arena, page, &lease));
    for (size_t i = 0; i < count; i += 2) halo_arena_return(&arena, leases[i]);
    for (size_t i = 0; i < count; i += 2) REQUIRE_OK(halo_arena_lease(&arena, 2 * page, &leases[i]));
    for (const halo_lease &lease : leases) halo_arena_return(&arena, lease);
    return steps - before;
}

} // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler chooses this name.
extern "C" void __sanitizer_cov_trace_pc() {
    steps++;
}

TEST_CASE("an arena has no name, and only its user may open it") {
    const Arena arena;
    REQUIRE(arena.file().st_nlink == 0);
    REQUIRE((arena.file().st_mode & 0777) == 0600);
}

TEST_CASE("a returned lease gives its pages back, spares its neighbours, and is leased again") {
    Arena arena;
    const halo_lease before = arena.take(100), middle = arena.take(1 << 20), after = arena.take(100);
    std::memset(halo_arena_at(&arena, before.offset), 1, before.bytes);
    std::memset(halo_arena_at(&arena, after.offset), 2, after.bytes);
    const auto blocks = arena.file().st_blocks;
    halo_arena_return(&arena, middle);
    REQUIRE(512 * (blocks - arena.file().st_blocks) == 1 << 20);
    REQUIRE(halo_arena_at(&arena, before.offset)[before.bytes - 1] == 1);
    REQUIRE(*halo_arena_at(&arena, after.offset) == 2);
    REQUIRE(arena.take(1 << 19).offset == middle.offset);
    REQUIRE(arena.take(1 << 20).offset > after.offset);

    halo_lease none;
    REQUIRE_FAILS(halo_arena_lease(&arena, arena.address.bytes, &none), HALO_ERR_MEMORY, "no room");
}

TEST_CASE("a large lease, and the last one on a huge page, leave no page behind") {
    Arena arena;
    const auto blocks = arena.file().st_blocks;
    for (const size_t bytes : {300 << 10, 3 << 20, 9 << 20}) {
        halo_lease lease;
        REQUIRE_OK(halo_arena_lease(&arena, bytes, &lease));
        halo_mapping_prefer_huge(&arena.mapping, lease.offset, lease.bytes);
        REQUIRE_OK(halo_mapping_reserve(&arena.mapping, lease.offset, lease.bytes));
        halo_arena_return(&arena, lease);
        REQUIRE(arena.file().st_blocks == blocks);
    }
}

TEST_CASE("there may be more large leases than segments, and 40,000 small ones take few") {
    Arena arena;
    halo_lease lease;
    for (int i = 0; i < 40000; i++) REQUIRE_OK(halo_arena_lease(&arena, 4096, &lease));
    REQUIRE(arena.segments.count < 64);
    for (int i = 0; i < HALO_MOST_SEGMENTS + 10; i++) REQUIRE_OK(halo_arena_lease(&arena, 4 << 20, &lease));
}

TEST_CASE("each lease takes the lowest gap that holds it") {
    Arena arena;
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t stride = HALO_SEGMENT_UNIT / page + 1;
    const auto page_of = [&](halo_lease lease) {
        const int segment = halo_segment_of(lease.offset);
        return static_cast<size_t>(segment) * stride + (lease.offset - halo_segment_start(segment)) / page;
    };
    std::string pages;
    while (pages.size() < 4000) pages += std::string(stride - 1, '.') + "|";
    std::vector<halo_lease> leases;
    std::minstd_rand random(1);
    for (int step = 0; step < 2000; step++) {
        if (leases.empty() || random() % 5 < 3) {
            const size_t count = 1 + random() % 3, first = pages.find(std::string(count, '.'));
            leases.push_back(arena.take(count * page - 1));
            REQUIRE(page_of(leases.back()) == first);
            pages.replace(first, count, count, 'x');
        } else {
            std::swap(leases[random() % leases.size()], leases.back());
            halo_arena_return(&arena, leases.back());
            pages.replace(page_of(leases.back()), leases.back().bytes / page, leases.back().bytes / page, '.');
            leases.pop_back();
        }
    }
}

TEST_CASE("ten times the leases, with gaps between them, take at most twenty times the work") {
    const double few = steps_with_gaps(1000);
    REQUIRE(few > 0);
    REQUIRE(steps_with_gaps(10000) <= 20 * few);
}

TEST_CASE("a peer maps the right arena only, and sees when its owner has ended") {
    int to_parent[2], to_child[2];
    REQUIRE((pipe(to_parent) == 0 && pipe(to_child) == 0));
    const pid_t child = fork();
    if (child == 0) {
        halo_arena arena;
        char end;
        close(to_child[1]);
        const bool told =
            halo_arena_open(&arena, 2) == HALO_OK && write(to_parent[1], &arena.address, sizeof arena.address) > 0;
        _exit(told && read(to_child[0], &end, 1) == 0 ? 0 : 1);
    }
    halo_arena_address address;
    REQUIRE(read(to_parent[0], &address, sizeof address) == sizeof address);
    halo_mapping mapping = {};
    halo_arena_address wrong = address;
    wrong.cookie++;
    REQUIRE_FAILS(halo_mapping_attach(&mapping, &wrong), HALO_ERR_UNSUPPORTED, "another PID namespace");
    REQUIRE_OK(halo_mapping_attach(&mapping, &address));
    REQUIRE_FALSE(halo_arena_file_is_orphan(&mapping.file));

    for (const int end : {to_parent[0], to_parent[1], to_child[0], to_child[1]}) close(end);
    int outcome;
    REQUIRE((waitpid(child, &outcome, 0) == child && outcome == 0));
    REQUIRE(halo_arena_file_is_orphan(&mapping.file));
    halo_mapping_detach(&mapping);
}
