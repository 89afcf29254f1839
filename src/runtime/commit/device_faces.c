#include "runtime/commit/device_faces.h"

static bool is_device_face(const halo_program *program, const halo_message *message) {
    return message->array >= 0 && program->users[message->array] == HALO_BY_DEVICE;
}

static halo_status is_plain(const halo_program *program, const halo_spec *spec, int array, bool *plain) {
    int narrays;
    const void *data = halo_spec_arrays(spec, &narrays)[array].view.data;
    *plain = false;
    return data ? program->device->ops->is_plain(program->device, data, plain) : HALO_OK;
}

static halo_status pack(halo_program *program, int index, halo_message *message) {
    halo_schedule *schedule = &program->schedule;
    const bool sends = index < program->nsends;
    halo_end span = {.slot = message->array, .offset = message->offset, .stride = {1}};
    halo_end buffer = {.slot = halo_message_slot(program, index), .stride = {1}};
    const halo_copy copy = {HALO_TYPE_BYTE,
                            .ndim = 1,
                            .nfrom = 1,
                            .extent = {message->bytes},
                            .to = sends ? buffer : span,
                            .from = sends ? &span : &buffer};
    message->array = -1;
    return halo_copy_append(sends ? &schedule->pack : &schedule->unpack, &schedule->pool, &copy);
}

halo_status halo_program_pack_device_faces(const halo_commit_input *input, halo_program *program) {
    halo_schedule *schedule = &program->schedule;
    /* These get other arrays with no chance of another program. And a link's slots are known only to kernels. */
    const bool packs_all = input->portable || input->options->host_free;
    for (int i = 0; i < program->nmessages; i++) {
        halo_message *message = i < program->nsends ? &schedule->sends[i] : &schedule->recvs[i - program->nsends];
        if (!is_device_face(program, message)) continue;
        bool plain = false;
        if (!packs_all) HALO_TRY(is_plain(program, input->spec, message->array, &plain));
        if (!plain && !message->variable) HALO_TRY(pack(program, i, message));
        program->stages_variable_faces |= !plain && message->variable;
        program->has_device_faces |= plain;
    }
    return HALO_OK;
}

halo_status halo_program_check_device_faces(const halo_program *program, const halo_spec *spec) {
    for (int i = 0; program->has_device_faces && i < program->nmessages; i++) {
        const halo_message *message = program->routes[i].message;
        bool plain = true;
        if (is_device_face(program, message) && !(message->variable && program->stages_variable_faces))
            HALO_TRY(is_plain(program, spec, message->array, &plain));
        int narrays;
        if (!plain)
            return HALO_FAIL(HALO_ERR_ARGUMENT, "%s is no longer in a plain allocation",
                             halo_spec_label(spec, halo_spec_arrays(spec, &narrays)[message->array].field));
    }
    return HALO_OK;
}
