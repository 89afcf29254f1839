// Random views on the host or the GPU, each with a model of all the memory around it.
#ifndef HALO_TESTS_MESSAGE_ARRAYS_HPP
#define HALO_TESTS_MESSAGE_ARRAYS_HPP

#include "support/catch.hpp"

#include <halo/halo.h>
#include <ostream>
#include <random>
#include <vector>

using Bytes = std::vector<unsigned char>;

// Whether the program was asked, by MESSAGE_ON_GPU, to put arrays on a GPU.
bool on_gpu();

// A context, a communicator of the test's own that returns errors, and a stream.
struct World {
    explicit World(const char *options = "");
    ~World();
    World(const World &) = delete;
    World &operator=(const World &) = delete;

    // Keeps the stream busy, so that the calls made next have to wait for it.
    void delay(double seconds = 0.02) const;

    halo_context *ctx = nullptr;
    MPI_Comm comm = MPI_COMM_NULL;
    void *stream = nullptr;
    int rank = 0, size = 0, next = 0, previous = 0;
    std::mt19937 shared{1}, own; // the same numbers on every rank, and each rank's own
};

inline int pick(std::mt19937 &random, int low, int high) {
    return std::uniform_int_distribution<int>(low, high)(random);
}

enum class Memory { any, host, device };
enum class Layout { any, contiguous, strided };

class Array {
public:
    // `count` elements of random bytes. On a GPU they arrive in stream order: nobody waits for them.
    Array(World &world, halo_datatype type, int64_t count, Memory memory = Memory::any, Layout layout = Layout::any);
    ~Array();
    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;

    const halo_view *view() const { return &view_; }

    // What the model says that the elements hold, in index order.
    Bytes elements() const;

    // Tells the model what the first bytes of the elements should now hold.
    void expect(const Bytes &bytes);

    // Compares all the memory with the model, after the work on the stream or at once.
    bool is_as_expected(bool after_stream = true) const;

private:
    std::vector<size_t> places_; // of the elements, in the memory
    Bytes model_, host_;
    void *device_ = nullptr, *pinned_ = nullptr, *stream_ = nullptr;
    halo_view view_{};
};

std::ostream &operator<<(std::ostream &out, const Array &array);

#endif
