/* Chooses between the adapters, and keeps the one object of each GPU. */
#include "device/device.h"
#include "core/alloc.h"
#include "core/progress.h"
#include "core/text.h"

#include "device/adapter.h"
#include "device/compiler.h"

#include <pthread.h>
#include <stdlib.h>

static const halo_adapter *const adapters[] = {
#ifdef HALO_HAVE_CUDA
    &halo_cuda_adapter,
#endif
#ifdef HALO_HAVE_HIP
    &halo_hip_adapter,
#endif
    NULL};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HALO_ARRAY(halo_placed_device *) devices;
static atomic_int selected;

/* Looking for a library searches the file system, so it is done only after the process has loaded another. */
static void attach_loaded_runtimes(void) {
    static atomic_ullong searched;
    const unsigned long long generation = halo_loader_generation();
    if (generation == atomic_load_explicit(&searched, memory_order_acquire)) return;
    for (size_t i = 0; adapters[i]; i++) halo_loader_attach(adapters[i]->loader);
    atomic_store_explicit(&searched, generation, memory_order_release);
}

static halo_status find_or_add(const halo_adapter *adapter, const halo_place *place, halo_device **device) {
    for (size_t i = 0; i < devices.count; i++) {
        halo_placed_device *known = devices.items[i];
        if (known->device.vendor == adapter->vendor && known->place.ordinal == place->ordinal &&
            known->place.context == place->context && known->place.lifetime == place->lifetime) {
            *device = &known->device;
            return HALO_OK;
        }
    }
    halo_placed_device *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_placed_device){{.ops = adapter->ops, .vendor = adapter->vendor, .ordinal = place->ordinal}, *place};
    halo_status status = adapter->describe(&made->device);
    if (status == HALO_OK) status = adapter->pci_id(place->ordinal, made->device.pci_id);
    if (status == HALO_OK) status = HALO_PUSH(&devices, made);
    if (status == HALO_OK) {
        *device = &made->device;
    } else {
        free(made);
    }
    return status;
}

static halo_status device_at(const halo_adapter *adapter, const halo_place *place, halo_device **device) {
    pthread_mutex_lock(&lock);
    const halo_status status = find_or_add(adapter, place, device);
    pthread_mutex_unlock(&lock);
    return status;
}

halo_status halo_device_of(const void *data, halo_device **device) {
    *device = NULL;
    if (!adapters[0] || !data) return HALO_OK;
    attach_loaded_runtimes();
    for (size_t i = 0; adapters[i]; i++) {
        if (!atomic_load_explicit(&adapters[i]->loader->ready, memory_order_acquire)) continue;
        halo_place place = {.ordinal = -1};
        HALO_TRY(adapters[i]->place_of_address(data, &place));
        if (place.ordinal >= 0) return device_at(adapters[i], &place, device);
    }
    return HALO_OK;
}

bool halo_device_may_hold_any(void) {
    if (adapters[0]) attach_loaded_runtimes();
    for (size_t i = 0; adapters[i]; i++)
        if (atomic_load_explicit(&adapters[i]->loader->ready, memory_order_acquire)) return true;
    return false;
}

static bool has_gpus(const halo_adapter *adapter, int *count, halo_text *reasons) {
    const bool started = halo_loader_open(adapter->loader) == HALO_OK && adapter->count(count) == HALO_OK;
    if (started && *count > 0) return true;
    halo_text_add(reasons, "%s%s: %s", reasons->length ? "; " : "", adapter->name,
                  started ? "no device is visible" : halo_last_error());
    return false;
}

/* The first runtime with a GPU, among those that the process has loaded and then among the others. */
static halo_status find_runtime(const halo_adapter **adapter, int *count) {
    if (!adapters[0]) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "no GPU: halo was built with neither CUDA nor HIP");
    attach_loaded_runtimes();
    bool loaded[sizeof adapters / sizeof adapters[0]] = {false};
    for (size_t i = 0; adapters[i]; i++) loaded[i] = adapters[i]->loader->ready;

    halo_text reasons = {0};
    *adapter = NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; adapters[i] && !*adapter; i++) {
            if (loaded[i] == (pass == 0) && has_gpus(adapters[i], count, &reasons)) *adapter = adapters[i];
        }
    }
    if (!*adapter) halo_error_set("no GPU: %s", reasons.chars ? reasons.chars : "out of memory");
    free(reasons.chars);
    return *adapter ? HALO_OK : HALO_ERR_UNSUPPORTED;
}

halo_status halo_device_current(halo_device **device) {
    const halo_adapter *adapter = NULL;
    int count = 0;
    halo_place place = {.ordinal = -1};
    HALO_TRY(find_runtime(&adapter, &count));
    HALO_TRY(adapter->place_of_thread(&place));
    if (place.ordinal < 0) HALO_TRY(adapter->place_of_ordinal(selected, &place));
    return device_at(adapter, &place, device);
}

static halo_status await_stream(halo_device *device, void *stream) {
    bool capturing = false, idle = false;
    HALO_TRY(device->ops->stream_is_capturing(device, stream, &capturing));
    if (capturing)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, and a graph cannot hold the host's "
                                               "copies; name HALO_MEMORY_DEVICE for arrays that kernels write");
    for (halo_waiter waiter = {0};; (void)halo_wait_round(&waiter)) {
        HALO_TRY(device->ops->stream_query(device, stream, &idle));
        if (idle) return HALO_OK;
    }
}

halo_status halo_device_await_writers(void *stream) {
    if (!stream || !adapters[0]) return HALO_OK;
    attach_loaded_runtimes();
    for (size_t i = 0; adapters[i]; i++) {
        halo_place place = {.ordinal = -1};
        halo_device *device = NULL;
        /* A runtime that cannot say which GPU is current has none, and has made no stream. */
        if (!atomic_load_explicit(&adapters[i]->loader->ready, memory_order_acquire) ||
            adapters[i]->place_of_thread(&place) != HALO_OK)
            continue;
        if (place.ordinal < 0 && adapters[i]->vendor == HALO_VENDOR_HIP) place.ordinal = 0;
        if (place.ordinal >= 0) HALO_TRY(device_at(adapters[i], &place, &device));
        if (device) return device->reaches_pageable ? await_stream(device, stream) : HALO_OK;
    }
    return HALO_OK;
}

halo_status halo_device_list(int *count, char pci_ids[HALO_MAX_DEVICES][32]) {
    const halo_adapter *adapter = NULL;
    int visible = 0;
    HALO_TRY(find_runtime(&adapter, &visible));
    if (visible > HALO_MAX_DEVICES) visible = HALO_MAX_DEVICES;
    for (int i = 0; i < visible; i++) HALO_TRY(adapter->pci_id(i, pci_ids[i]));
    *count = visible;
    return HALO_OK;
}

halo_status halo_device_select(int ordinal) {
    const halo_adapter *adapter = NULL;
    int count = 0;
    halo_place place = {.ordinal = -1};
    HALO_TRY(find_runtime(&adapter, &count));
    if (ordinal < 0 || ordinal >= count) {
        return HALO_FAIL(HALO_ERR_ARGUMENT, "there is no GPU %d: %s sees %d", ordinal, adapter->name, count);
    }
    HALO_TRY(adapter->place_of_thread(&place));
    if (place.ordinal >= 0) return HALO_OK;
    HALO_TRY(adapter->place_of_ordinal(ordinal, &place));
    HALO_TRY(adapter->make_current(&place));
    selected = ordinal;
    return HALO_OK;
}

halo_status halo_device_compile(halo_vendor vendor, const char *architecture, const char *source, halo_code *code) {
    for (size_t i = 0; adapters[i]; i++) {
        if (adapters[i]->vendor == vendor) return adapters[i]->compile(architecture, source, code);
    }
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "halo was built without %s", vendor == HALO_VENDOR_CUDA ? "CUDA" : "HIP");
}
