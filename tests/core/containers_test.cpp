// Heap memory, pools, text and letters.
#include "support/catch.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

extern "C" {
#include "core/drafts.h"
#include "core/text.h"
}

TEST_CASE("Sizes that overflow are out of memory, and nothing is not") {
    halo_pool pool{};
    for (const void *data :
         {halo_calloc(SIZE_MAX / 2 + 2, 2), halo_buffer_alloc(SIZE_MAX), halo_pool_alloc(&pool, 3, SIZE_MAX / 2)})
        REQUIRE(data == nullptr);
    REQUIRE(std::strstr(halo_last_error(), "out of memory") != nullptr);
    for (void *data : {halo_calloc(0, 8), halo_buffer_alloc(0)}) {
        REQUIRE(data != nullptr);
        free(data);
    }
}

TEST_CASE("Buffers start on a cache line") {
    for (const size_t bytes : {1, 100, 5 << 20}) {
        void *data = halo_buffer_alloc(bytes);
        REQUIRE(reinterpret_cast<uintptr_t>(data) % HALO_CACHE_LINE == 0);
        free(data);
    }
}

TEST_CASE("An array keeps its items as it grows, and when it cannot") {
    HALO_ARRAY(int) array{};
    std::vector<int> expected;
    for (int item = 0; item < 100; expected.push_back(item++)) REQUIRE_OK(HALO_PUSH(&array, item));
    REQUIRE_FAILS(halo_reserve(&array.items, &array.capacity, SIZE_MAX / 2, sizeof(int)), HALO_ERR_MEMORY, "memory");
    REQUIRE(std::vector<int>(array.items, array.items + array.count) == expected);
    free(array.items);
}

TEST_CASE("A pool's items are zeroed, aligned and apart, whatever their sizes") {
    halo_pool pool{};
    for (size_t i = 0; i < 200; i++) {
        const size_t bytes = i * i * i % (i % 7 == 0 ? 20011 : 301);
        auto *item = static_cast<char *>(halo_pool_alloc(&pool, bytes, 1));
        REQUIRE((item != nullptr && reinterpret_cast<uintptr_t>(item) % alignof(max_align_t) == 0));
        REQUIRE(std::string(item, bytes) == std::string(bytes, 0));
        std::memset(item, 1, bytes);
    }
    REQUIRE(std::string(static_cast<char *>(halo_pool_copy(&pool, "copied", 7, 1))) == "copied");
    halo_pool_clear(&pool);
    REQUIRE(pool.pages == nullptr);
}

TEST_CASE("Text grows to hold whatever is added") {
    halo_text text{};
    std::string expected;
    for (int length = 0; length < 70; length++) {
        halo_text_add(&text, "%*s", length, "");
        halo_text_add(&text, "%d", length);
        expected += std::string(length, ' ') + std::to_string(length);
    }
    REQUIRE((text.status == HALO_OK && text.length == expected.size()));
    REQUIRE(text.chars == expected);
    REQUIRE_OK(halo_text_replace(&text.chars, text.chars + text.length - 2));
    REQUIRE(std::string(text.chars) == "69");
    free(text.chars);
}

TEST_CASE("Mail holds one letter for each peer, in rank order, and reads back what was written") {
    halo_mail mail{};
    for (const int peer : {5, 2, 9, 2, 0, 7, 5}) REQUIRE_OK(halo_mail_write(&mail, peer, &peer, sizeof peer));
    std::vector<int> peers;
    for (size_t i = 0; i < mail.count; i++) peers.push_back(mail.items[i].peer);
    REQUIRE(peers == std::vector<int>{0, 2, 5, 7, 9});

    int read[3] = {};
    halo_reader reader = halo_letter_open(halo_mail_find(&mail, 5));
    REQUIRE_FALSE(halo_letter_read(&reader, read, sizeof read));
    REQUIRE(halo_letter_read(&reader, read, 2 * sizeof(int)));
    REQUIRE((read[0] == 5 && read[1] == 5 && reader.left == 0));
    reader = halo_letter_open(halo_mail_find(&mail, 6));
    REQUIRE((halo_letter_read(&reader, read, 0) && !halo_letter_read(&reader, read, 1)));
    halo_mail_clear(&mail);
    REQUIRE(mail.count == 0);
}

TEST_CASE("Drafts in any order join the mail in rank order") {
    const int peers = GENERATE(5, 1000), earlier = GENERATE(0, 1);
    halo_mail mail{};
    if (earlier) REQUIRE_OK(halo_mail_write(&mail, 3, &peers, sizeof peers));
    halo_drafts drafts{};
    for (int i = 0; i < 2 * peers; i++) {
        const int peer = i * 7 % peers;
        REQUIRE(halo_drafts_have(&drafts, peer) == (i >= peers));
        REQUIRE_OK(halo_drafts_write(&drafts, peer, &peer, sizeof peer));
    }
    REQUIRE_OK(halo_drafts_post(&drafts, &mail));
    halo_drafts_clear(&drafts);
    REQUIRE(mail.count == size_t(peers));
    for (int peer = 0; peer < peers; peer++) {
        std::vector<int> expected{peer, peer}, read;
        if (earlier && peer == 3) expected.insert(expected.begin(), peers);
        halo_reader reader = halo_letter_open(&mail.items[peer]);
        for (int number; halo_letter_read(&reader, &number, sizeof number);) read.push_back(number);
        REQUIRE(read == expected);
    }
    halo_mail_clear(&mail);
}
