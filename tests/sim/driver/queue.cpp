// The hardware queues, which run work in order, late by seeded amounts.
#include "sim/driver/internal.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace sim {

struct Work {
    std::vector<Mark> after;
    std::function<void()> body;
    bool done = false;
    std::chrono::steady_clock::time_point when;
};

struct Queue {
    std::deque<Mark> waiting;
    std::condition_variable fed;
    bool has_thread = false;
    uint64_t random = 0;
};

namespace {

struct Scheduler {
    std::mutex mutex; // guards all work and all queues
    std::condition_variable progressed;
    size_t pending = 0;
};

void dawdle(Queue &queue) {
    queue.random = queue.random * 6364136223846793005U + 1442695040888963407U;
    const uint64_t draw = queue.random >> 33;
    if (draw % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(draw / 4 % 300));
}

void serve(const std::shared_ptr<Queue> &queue) {
    become_worker();
    auto &scheduler = immortal<Scheduler>();
    std::unique_lock<std::mutex> lock(scheduler.mutex);
    while (queue->fed.wait_for(lock, std::chrono::milliseconds(200), [&] { return !queue->waiting.empty(); })) {
        const Mark work = queue->waiting.front();
        queue->waiting.pop_front();
        for (const Mark &earlier : work->after) scheduler.progressed.wait(lock, [&] { return earlier->done; });
        work->after.clear();
        if (work->body) {
            lock.unlock();
            dawdle(*queue);
            work->body();
            work->body = nullptr;
            lock.lock();
        }
        work->done = true;
        work->when = std::chrono::steady_clock::now();
        scheduler.pending--;
        scheduler.progressed.notify_all();
    }
    queue->has_thread = false;
}

} // namespace

std::shared_ptr<Queue> queue_create() {
    static uint64_t made = 0;
    auto &only = immortal<std::shared_ptr<Queue>>();
    if (only) return only;
    auto queue = std::make_shared<Queue>();
    queue->random = static_cast<uint64_t>(setting("SIM_SEED", 1)) * 1000003 + made++;
    if (setting("SIM_SINGLE_QUEUE", 0) != 0) only = queue;
    return queue;
}

Mark queue_push(const std::shared_ptr<Queue> &queue, std::vector<Mark> after, std::function<void()> body) {
    auto &scheduler = immortal<Scheduler>();
    auto work = std::make_shared<Work>();
    for (Mark &earlier : after) {
        if (earlier) work->after.push_back(std::move(earlier));
    }
    work->body = std::move(body);
    const std::lock_guard<std::mutex> lock(scheduler.mutex);
    queue->waiting.push_back(work);
    scheduler.pending++;
    if (!queue->has_thread) std::thread(serve, queue).detach();
    queue->has_thread = true;
    queue->fed.notify_one();
    return work;
}

bool is_done(const Mark &mark) {
    const std::lock_guard<std::mutex> lock(immortal<Scheduler>().mutex);
    return !mark || mark->done;
}

void wait_for(const Mark &mark) {
    auto &scheduler = immortal<Scheduler>();
    std::unique_lock<std::mutex> lock(scheduler.mutex);
    scheduler.progressed.wait(lock, [&] { return !mark || mark->done; });
}

void wait_for_all_queues() {
    auto &scheduler = immortal<Scheduler>();
    std::unique_lock<std::mutex> lock(scheduler.mutex);
    scheduler.progressed.wait(lock, [&] { return scheduler.pending == 0; });
}

double seconds_when_done(const Mark &mark) {
    return std::chrono::duration<double>(mark->when.time_since_epoch()).count();
}

} // namespace sim
