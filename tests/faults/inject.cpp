// This file and halo's objects form one library, in which the linker sends each call of NAME to __wrap_NAME.
// CMakeLists.txt finds the names in the lines that start with WRAP.
#include "faults/inject.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <functional>
#include <mpi.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

extern "C" {
#include "comm/group_alarm.h"
}

using faults::Kind;

namespace {

enum Poll : unsigned { test = 1, test_all = 2, probe = 4 };

std::atomic<Kind> armed;
std::atomic<int64_t> countdown{-1}, blocks, mapped_bytes, descriptors, threads, communicators;
std::atomic<const char *> failed;
std::atomic<unsigned> polled; // since the last other MPI call

std::atomic<size_t> failed_arguments;
std::atomic<bool> watching, was_retried, was_alarmed;
bool opening; // from halo's first call on the program's communicator until it has its own

// The latest receive, while Kind::message is armed.
MPI_Request *receiving;
unsigned char *received;

bool strikes(Kind kind, const char *name, int error = 0) {
    if (kind != armed || countdown < 0 || countdown-- != 0) return false;
    failed = name;
    errno = error;
    return true;
}

template <class... T>
size_t digest(T... arguments) {
    size_t sum = 0;
    ((sum = 1000003 * sum + std::hash<T>{}(arguments)), ...);
    return sum;
}

bool strikes_call(Kind kind, const char *name, size_t arguments, bool numbered = true) {
    const char *const earlier = failed;
    if (watching && earlier != nullptr && std::strcmp(name, earlier) == 0 && arguments == failed_arguments)
        was_retried = true;
    if (!numbered || !strikes(kind, name)) return false;
    failed_arguments = arguments;
    opening = false;
    return true;
}

Kind kind_now() {
    return opening ? Kind::opening : Kind::mpi;
}

bool strikes_mpi(const char *name, size_t arguments, Kind kind = kind_now()) {
    polled = 0;
    return strikes_call(kind, name, arguments);
}

bool strikes_poll(Poll poll, const char *name, size_t arguments) {
    return strikes_call(kind_now(), name, arguments, (polled.fetch_or(poll) & poll) == 0);
}

template <class T>
T counted(std::atomic<int64_t> &count, T result, T failure) {
    if (result != failure) count++;
    return result;
}

int counted_if_zero(std::atomic<int64_t> &count, int error) {
    if (error == 0) count++;
    return error;
}

} // namespace

void faults::arm(Kind kind, int64_t point) {
    failed = nullptr;
    was_retried = was_alarmed = false;
    watching = true;
    polled = 0;
    receiving = nullptr;
    armed = kind;
    countdown = point;
}

const char *faults::disarm() {
    countdown = -1;
    watching = false;
    return failed;
}

bool faults::retried() {
    return was_retried;
}

bool faults::alarmed() {
    return was_alarmed;
}

faults::Balance faults::balance() {
    return {blocks, mapped_bytes, descriptors, threads, communicators};
}

#define WRAP(name, type, parameters)                                                                                   \
    extern "C" type __real_##name parameters;                                                                          \
    extern "C" type __wrap_##name parameters

#define WRAP_SYSTEM(name, type, error, parameters, arguments)                                                          \
    WRAP(name, type, parameters) {                                                                                     \
        return strikes(Kind::system, #name, error) ? -1 : __real_##name arguments;                                     \
    }

#define WRAP_MPI(name, parameters, arguments)                                                                          \
    WRAP(name, int, parameters) {                                                                                      \
        return strikes_mpi(#name, digest arguments) ? MPI_ERR_OTHER : __real_##name arguments;                         \
    }

WRAP(calloc, void *, (size_t count, size_t size)) {
    return strikes(Kind::heap, "calloc") ? nullptr : counted<void *>(blocks, __real_calloc(count, size), nullptr);
}

WRAP(realloc, void *, (void *old, size_t bytes)) {
    if (strikes(Kind::heap, "realloc")) return nullptr;
    return old != nullptr ? __real_realloc(old, bytes) : counted<void *>(blocks, __real_realloc(old, bytes), nullptr);
}

WRAP(posix_memalign, int, (void **data, size_t unit, size_t bytes)) {
    if (strikes(Kind::heap, "posix_memalign")) return ENOMEM;
    return counted_if_zero(blocks, __real_posix_memalign(data, unit, bytes));
}

WRAP(free, void, (void *data)) {
    if (data != nullptr) blocks--;
    __real_free(data);
}

WRAP(mmap, void *, (void *at, size_t bytes, int access, int flags, int file, off_t offset)) {
    if (strikes(Kind::system, "mmap", ENOMEM)) return MAP_FAILED;
    void *base = __real_mmap(at, bytes, access, flags, file, offset);
    if (base != MAP_FAILED && (flags & MAP_FIXED) == 0) mapped_bytes += static_cast<int64_t>(bytes);
    return base;
}

WRAP(munmap, int, (void *at, size_t bytes)) {
    mapped_bytes -= static_cast<int64_t>(bytes);
    return __real_munmap(at, bytes);
}

WRAP(memfd_create, int, (const char *name, unsigned flags)) {
    if (strikes(Kind::system, "memfd_create", EMFILE)) return -1;
    return counted(descriptors, __real_memfd_create(name, flags), -1);
}

WRAP(open, int, (const char *path, int flags, mode_t mode)) {
    return strikes(Kind::system, "open", EACCES) ? -1 : counted(descriptors, __real_open(path, flags, mode), -1);
}

WRAP(socket, int, (int domain, int type, int protocol)) {
    if (strikes(Kind::system, "socket", EMFILE)) return -1;
    return counted(descriptors, __real_socket(domain, type, protocol), -1);
}

WRAP(accept4, int, (int listener, sockaddr *address, socklen_t *bytes, int flags)) {
    return counted(descriptors, __real_accept4(listener, address, bytes, flags), -1);
}

WRAP(recvmsg, ssize_t, (int connection, msghdr *message, int flags)) {
    const ssize_t bytes = __real_recvmsg(connection, message, flags);
    if (bytes > 0 && message->msg_controllen > 0) descriptors++;
    return bytes;
}

WRAP(close, int, (int file)) {
    descriptors--;
    return __real_close(file);
}

WRAP(pthread_create, int, (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *argument)) {
    if (strikes(Kind::system, "pthread_create")) return EAGAIN;
    return counted_if_zero(threads, __real_pthread_create(thread, how, run, argument));
}

WRAP(pthread_join, int, (pthread_t thread, void **result)) {
    threads--;
    return __real_pthread_join(thread, result);
}

WRAP_SYSTEM(fchmod, int, EPERM, (int file, mode_t mode), (file, mode))
WRAP_SYSTEM(ftruncate, int, EFBIG, (int file, off_t bytes), (file, bytes))
WRAP_SYSTEM(fcntl, int, ENOLCK, (int file, int command, void *lock), (file, command, lock))
WRAP_SYSTEM(fallocate, int, ENOSPC, (int file, int mode, off_t at, off_t bytes), (file, mode, at, bytes))
WRAP_SYSTEM(madvise, int, EINVAL, (void *at, size_t bytes, int advice), (at, bytes, advice))
WRAP_SYSTEM(readlink, ssize_t, ENOENT, (const char *path, char *target, size_t bytes), (path, target, bytes))
WRAP_SYSTEM(pread, ssize_t, EIO, (int file, void *data, size_t bytes, off_t at), (file, data, bytes, at))
WRAP_SYSTEM(pwrite, ssize_t, ENOSPC, (int file, const void *data, size_t bytes, off_t at), (file, data, bytes, at))

WRAP(MPI_Comm_test_inter, int, (MPI_Comm comm, int *inter)) {
    opening = true;
    return strikes_mpi("MPI_Comm_test_inter", digest(comm)) ? MPI_ERR_OTHER : __real_MPI_Comm_test_inter(comm, inter);
}

WRAP(MPI_Info_create, int, (MPI_Info * made)) {
    return strikes_mpi("MPI_Info_create", 0, Kind::mpi) ? MPI_ERR_OTHER : __real_MPI_Info_create(made);
}

WRAP(MPI_Info_set, int, (MPI_Info info, const char *key, const char *value)) {
    return strikes_mpi("MPI_Info_set", digest(key), Kind::mpi) ? MPI_ERR_OTHER : __real_MPI_Info_set(info, key, value);
}

WRAP(MPI_Comm_dup_with_info, int, (MPI_Comm comm, MPI_Info info, MPI_Comm *made)) {
    opening = false;
    if (strikes_mpi("MPI_Comm_dup_with_info", digest(comm), Kind::opening)) return MPI_ERR_OTHER;
    return counted_if_zero(communicators, __real_MPI_Comm_dup_with_info(comm, info, made));
}

WRAP(MPI_Comm_split_type, int, (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made)) {
    if (strikes_mpi("MPI_Comm_split_type", digest(comm), Kind::opening)) return MPI_ERR_OTHER;
    return counted_if_zero(communicators, __real_MPI_Comm_split_type(comm, type, key, info, made));
}

WRAP(MPI_Comm_free, int, (MPI_Comm * comm)) {
    communicators--;
    return __real_MPI_Comm_free(comm);
}

WRAP(MPI_Irecv, int, (void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *made)) {
    if (strikes_mpi("MPI_Irecv", digest(peer, tag, comm))) return MPI_ERR_OTHER;
    if (count > 0 && strikes(Kind::message, "MPI_Test")) {
        receiving = made;
        received = static_cast<unsigned char *>(data);
    }
    return __real_MPI_Irecv(data, count, type, peer, tag, comm, made);
}

WRAP(MPI_Test, int, (MPI_Request * request, int *done, MPI_Status *envelope)) {
    if (strikes_poll(test, "MPI_Test", digest(request, *request))) return MPI_ERR_OTHER;
    const int error = __real_MPI_Test(request, done, envelope);
    if (*done != 0) polled &= ~test;
    if (*done == 0 || request != receiving) return error;
    receiving = nullptr;
    *received ^= 1;
    return MPI_ERR_OTHER;
}

WRAP(MPI_Testall, int, (int count, MPI_Request requests[], int *done, MPI_Status *envelopes)) {
    if (strikes_poll(test_all, "MPI_Testall", digest(requests))) return MPI_ERR_OTHER;
    return __real_MPI_Testall(count, requests, done, envelopes);
}

WRAP(MPI_Iprobe, int, (int peer, int tag, MPI_Comm comm, int *found, MPI_Status *envelope)) {
    const size_t arguments = digest(peer, tag, comm);
    const bool fails = tag == HALO_TAG_GROUP_ALARM ? strikes_call(Kind::listening, "MPI_Iprobe", arguments)
                                                   : strikes_poll(probe, "MPI_Iprobe", arguments);
    return fails ? MPI_ERR_OTHER : __real_MPI_Iprobe(peer, tag, comm, found, envelope);
}

WRAP(MPI_Isend, int,
     (const void *data, int n, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *made)) {
    if (tag == HALO_TAG_GROUP_ALARM) was_alarmed = true;
    if (strikes_mpi("MPI_Isend", digest(peer, tag, comm))) return MPI_ERR_OTHER;
    return __real_MPI_Isend(data, n, type, peer, tag, comm, made);
}

WRAP_MPI(MPI_Type_size, (MPI_Datatype type, int *size), (type, size))
WRAP_MPI(MPI_Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))
WRAP_MPI(MPI_Comm_size, (MPI_Comm comm, int *size), (comm, size))
WRAP_MPI(MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler handler), (comm, handler))
WRAP_MPI(MPI_Comm_set_attr, (MPI_Comm comm, int key, void *value), (comm, key, value))
WRAP_MPI(MPI_Comm_create_keyval,
         (MPI_Comm_copy_attr_function * copy, MPI_Comm_delete_attr_function *drop, int *key, void *extra),
         (copy, drop, key, extra))
WRAP_MPI(MPI_Query_thread, (int *level), (level))
WRAP_MPI(MPI_Get_count, (const MPI_Status *envelope, MPI_Datatype type, int *count), (envelope, type, count))
WRAP_MPI(MPI_Get_elements_x, (const MPI_Status *envelope, MPI_Datatype type, MPI_Count *count), (envelope, type, count))
WRAP_MPI(MPI_Issend, (const void *data, int n, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *made),
         (data, n, type, peer, tag, comm, made))
WRAP_MPI(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *made), (comm, made))
WRAP_MPI(MPI_Ibcast, (void *data, int n, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *made),
         (data, n, type, root, comm, made))
WRAP_MPI(MPI_Iallreduce,
         (const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request *made),
         (in, out, n, type, op, comm, made))
