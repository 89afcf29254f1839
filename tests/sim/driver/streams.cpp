// Streams, events and the capture of graphs.
#include "sim/driver/internal.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

namespace sim {
namespace {

using Graph = std::vector<std::function<void()>>;

struct Capture {
    void *origin = nullptr;
    Graph graph;                         // in the order enqueued
    std::vector<std::set<size_t>> after; // for each node, all that precede it
    bool broken = false, ended = false;
};

// How far a stream has come, or had come when an event was recorded on it.
struct Position {
    Mark mark;
    std::shared_ptr<Capture> capture;
    std::set<size_t> nodes; // of the capture, which precede this point
};

struct Stream : Position {
    int device = 0;
    bool blocking = false, is_default = false;
    std::shared_ptr<Queue> queue;
};

struct Event : Position {
    int device = 0;
    bool timed = false;
    void *stream = nullptr; // of its last record, unless that was a default one
};

// Handles are never reused, so that a stale one is always noticed.
template <class T>
struct Table {
    std::map<void *, T> items;

    void *add(T item) {
        static uintptr_t next = 0x1000;
        return items.emplace(reinterpret_cast<void *>(next += 16), std::move(item)).first->first;
    }
    T &operator[](void *handle) {
        const auto found = items.find(handle);
        if (found == items.end()) violation("the handle %p was never created, or has been destroyed", handle);
        return found->second;
    }
    void remove(void *handle) {
        (*this)[handle];
        items.erase(handle);
    }
};

auto &streams = immortal<Table<Stream>>();
auto &events = immortal<Table<Event>>();
auto &graphs = immortal<Table<Graph>>();
auto &default_streams = immortal<std::map<int, Stream>>();
auto &captures = immortal<std::set<std::shared_ptr<Capture>>>();
thread_local int capture_mode = mode_global;

// The vendors' names for the legacy and the per-thread default stream are 1 and 2.
Stream &resolve(void *handle) {
    if (reinterpret_cast<uintptr_t>(handle) > 2) return streams[handle];
    Stream &stream = default_streams[current_device()];
    if (!stream.queue) stream = {{}, current_device(), true, true, queue_create()};
    return stream;
}

void break_capture(Capture &capture, Error error) {
    capture.broken = true;
    throw error;
}

void push(Stream &stream, std::vector<Mark> after, std::function<void()> body) {
    if (stream.is_default) {
        for (auto &[handle, other] : streams.items) {
            if (!other.blocking || other.device != stream.device) continue;
            if (other.capture) break_capture(*other.capture, Error::capture_implicit);
            after.push_back(other.mark);
        }
    } else if (stream.blocking) {
        after.push_back(default_streams[stream.device].mark);
    }
    stream.mark = queue_push(stream.queue, std::move(after), std::move(body));
}

Mark uncaptured(Position &position, Error otherwise) {
    if (position.capture) break_capture(*position.capture, otherwise);
    refuse_during_capture();
    return position.mark;
}

void block_on(const Mark &mark) {
    counters.waits++;
    unlocked([&] { wait_for(mark); });
}

// A driver may run a graph's branches one after another, in any order. This follows each for as long as it can.
Graph branch_by_branch(const Capture &capture) {
    Graph ordered;
    std::set<size_t> done;
    for (size_t last = 0, none = capture.graph.size(); done.size() < none;) {
        size_t next = none;
        for (size_t node = none; node-- > 0;) {
            const std::set<size_t> &after = capture.after[node];
            if (done.count(node) || !std::includes(done.begin(), done.end(), after.begin(), after.end())) continue;
            if (next == none || after.count(last) >= capture.after[next].count(last)) next = node;
        }
        ordered.push_back(capture.graph[next]);
        done.insert(last = next);
    }
    return ordered;
}

uint32_t *checked_flag(void *flag) {
    require(has_flags(), Error::unsupported);
    const Kind kind = locate(flag).kind;
    require(kind != Kind::pageable && kind != Kind::managed && reinterpret_cast<uintptr_t>(flag) % 4 == 0);
    return static_cast<uint32_t *>(flag);
}

uint32_t *reach_flag(uint32_t *flag) {
    return reinterpret_cast<uint32_t *>(translate(flag, sizeof *flag));
}

} // namespace

void enqueue(void *handle, std::function<void()> body) {
    Stream &stream = resolve(handle);
    if (!stream.capture) return push(stream, {}, std::move(body));
    require(!stream.capture->broken, Error::capture_invalidated);
    stream.capture->after.push_back(stream.nodes);
    stream.nodes.insert(stream.capture->graph.size());
    stream.capture->graph.push_back(std::move(body));
}

int device_of_stream(void *stream) {
    return resolve(stream).device;
}

void refuse_during_capture() {
    if (capture_mode == mode_relaxed || captures.empty()) return;
    for (const auto &capture : captures) capture->broken = true;
    throw Error::capture_unsupported;
}

void stall() {
    refuse_during_capture();
    counters.waits++;
    wait_for_all_queues();
}

void device_sync() {
    current_device();
    refuse_during_capture();
    counters.waits++;
    unlocked(wait_for_all_queues);
}

void *stream_create(bool blocking) {
    void *stream = streams.add({{}, current_device(), blocking, false, queue_create()});
    counters.live_streams++;
    return stream;
}

void stream_destroy(void *stream) {
    require(stream != nullptr, Error::handle);
    streams.remove(stream);
    counters.live_streams--;
}

void stream_query(void *stream) {
    require(is_done(uncaptured(resolve(stream), Error::capture_unsupported)), Error::not_ready);
}

void stream_sync(void *handle) {
    Stream &stream = resolve(handle);
    if (stream.is_default) push(stream, {}, nullptr);
    block_on(uncaptured(stream, Error::capture_unsupported));
}

void stream_wait(void *handle, void *event_handle) {
    Stream &stream = resolve(handle);
    const Event &event = events[event_handle];
    if (!event.capture) {
        if (stream.capture && event.mark) break_capture(*stream.capture, Error::capture_isolation);
        if (!stream.capture) push(stream, {event.mark}, nullptr);
        return;
    }
    require(!event.capture->ended);
    require(!event.capture->broken, Error::capture_invalidated);
    if (stream.is_default) break_capture(*event.capture, Error::capture_implicit);
    if (stream.capture && stream.capture != event.capture) break_capture(*stream.capture, Error::capture_isolation);
    stream.capture = event.capture;
    stream.nodes.insert(event.nodes.begin(), event.nodes.end());
}

void stream_callback(void *handle, std::function<void()> callback) {
    Stream &stream = resolve(handle);
    if (stream.capture) break_capture(*stream.capture, Error::capture_unsupported);
    push(stream, {}, std::move(callback));
}

void flag_write(void *stream, void *flag, uint32_t value) {
    enqueue(stream, [at = checked_flag(flag), value] { __atomic_store_n(reach_flag(at), value, __ATOMIC_RELEASE); });
}

void flag_wait(void *stream, void *flag, std::function<bool(uint32_t)> is_met) {
    enqueue(stream, [at = checked_flag(flag), is_met = std::move(is_met)] {
        for (int pause = 20; !is_met(__atomic_load_n(reach_flag(at), __ATOMIC_ACQUIRE));) {
            std::this_thread::sleep_for(std::chrono::microseconds(pause));
            pause = std::min(2 * pause, 1000);
        }
    });
}

void *event_create(bool timed) {
    void *event = events.add({{}, current_device(), timed});
    counters.live_events++;
    return event;
}

void event_destroy(void *event) {
    events.remove(event);
    counters.live_events--;
}

void event_record(void *event_handle, void *handle) {
    Stream &stream = resolve(handle);
    Event &event = events[event_handle];
    require(event.device == stream.device, Error::handle);
    if (!stream.capture) push(stream, {}, nullptr);
    static_cast<Position &>(event) = stream;
    event.stream = stream.is_default ? nullptr : handle;
    counters.records++;
}

void event_check_stream(void *handle) {
    const Event &event = events[handle];
    if (!event.stream) return;
    if (streams.items.count(event.stream) == 0) violation("an event is queried after its stream was destroyed");
    if (streams[event.stream].capture) break_capture(*streams[event.stream].capture, Error::captured_event);
}

void event_query(void *event) {
    require(is_done(uncaptured(events[event], Error::captured_event)), Error::not_ready);
    counters.events_seen++;
}

void event_sync(void *event) {
    block_on(uncaptured(events[event], Error::captured_event));
}

float event_milliseconds(void *start, void *end) {
    for (void *event : {start, end}) {
        require(events[event].timed && events[event].mark, Error::handle);
        event_query(event);
    }
    return static_cast<float>(1e3 * (seconds_when_done(events[end].mark) - seconds_when_done(events[start].mark)));
}

int capture_state(void *handle) {
    const Stream &stream = resolve(handle);
    for (const auto &[other_handle, other] : streams.items)
        require(!stream.is_default || !other.blocking || !other.capture, Error::capture_implicit);
    if (!stream.capture) return capture_none;
    return stream.capture->broken ? capture_broken : capture_active;
}

int capture_mode_exchange(int mode) {
    require(mode >= mode_global && mode <= mode_relaxed);
    std::swap(mode, capture_mode);
    return mode;
}

void capture_begin(void *handle) {
    Stream &stream = resolve(handle);
    require(!stream.is_default && !stream.capture, Error::capture_unsupported);
    stream.capture = std::make_shared<Capture>();
    stream.capture->origin = handle;
    captures.insert(stream.capture);
}

void *capture_end(void *handle) {
    const std::shared_ptr<Capture> capture = resolve(handle).capture;
    require(capture && capture->origin == handle);
    const bool joined = resolve(handle).nodes.size() == capture->graph.size();
    for (auto &[other, stream] : streams.items) {
        if (stream.capture == capture) static_cast<Position &>(stream) = {stream.mark, nullptr, {}};
    }
    capture->ended = true;
    captures.erase(capture);
    require(!capture->broken, Error::capture_invalidated);
    require(joined, Error::capture_unjoined);
    return graphs.add(branch_by_branch(*capture));
}

void *graph_copy(void *graph) {
    return graphs.add(graphs[graph]);
}

void graph_launch(void *graph, void *stream) {
    for (const auto &node : graphs[graph]) enqueue(stream, node);
}

void graph_destroy(void *graph) {
    graphs.remove(graph);
}

} // namespace sim

// Makes a host task a node of the stream's capture, if it has one. Each run gets a new copy of the argument.
extern "C" bool sim_capture_task(void *stream, void (*task)(void *), const void *argument, size_t bytes) {
    bool captured = false;
    const char *first = static_cast<const char *>(argument);
    if (reinterpret_cast<uintptr_t>(stream) <= 2) return false;
    sim::locked([&] {
        captured = sim::capture_state(stream) == sim::capture_active;
        if (captured)
            sim::enqueue(stream,
                         [task, kept = std::vector<char>(first, first + bytes)] { task(std::vector(kept).data()); });
    });
    return captured;
}
