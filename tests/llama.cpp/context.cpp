// Running graphs.
#include <algorithm>
#include <vector>

#include "encoders.h"
#include "ggml-impl.h"
#include "ggml-metal-common.h"
#include "ggml-metal-context.h"
#include "ggml-metal-ops.h"
#include "layer.h"

// The device runs each batch of nodes while later ones are encoded. The first is short, since the device idles until then.
static constexpr int FIRST_BATCH = 24, LONGEST_BATCH = 256;
static constexpr size_t OWN_BATCHES = 2;

struct ggml_metal {
    ggml_metal_device_t device;
    ggml_metal_event_t copied;
    ggml_abort_callback should_abort;
    void *abort_data;
    Encoders encoders;
};

ggml_metal_t ggml_metal_init(ggml_metal_device_t device) {
    return new ggml_metal{device, ggml_metal_device_event_init(device), nullptr, nullptr};
}

void ggml_metal_free(ggml_metal_t context) {
    ggml_metal_synchronize(context);
    ggml_metal_device_event_free(context->device, context->copied);
    delete context;
}

void ggml_metal_synchronize(ggml_metal_t context) { context->device->queue->finish(); }

static MslCommandBuffer *encode(ggml_metal_device_t device, ggml_cgraph *graph, int first, int end) {
    MslCommandBuffer *commands = device->queue->new_commands();
    ggml_metal_op_t batch = ggml_metal_op_init(device, commands, graph, device->fusion, first, end, true, false, 0);
    // A fused operation takes several nodes.
    for (int node = 0, taken = 1; taken > 0 && node < ggml_metal_op_n_nodes(batch); node += taken) {
        taken = ggml_metal_op_encode(batch, node);
    }
    ggml_metal_op_free(batch);
    return commands;
}

ggml_status ggml_metal_graph_compute(ggml_metal_t context, ggml_cgraph *graph) {
    context->device->queue->commit_uploads();
    std::vector<std::future<MslCommandBuffer *>> encoded;
    std::vector<Encoders::Batch> batches;
    for (int first = 0, end; first < graph->n_nodes; first = end) {
        end = std::min(first + std::clamp(first, FIRST_BATCH, LONGEST_BATCH), graph->n_nodes);
        encoded.push_back(batches.emplace_back([=] { return encode(context->device, graph, first, end); }).get_future());
    }
    // The caller encodes the first ones itself, while the other threads wake.
    for (size_t index = OWN_BATCHES; index < batches.size(); index++) context->encoders.add(std::move(batches[index]));
    bool is_aborted = false;
    for (size_t index = 0; index < batches.size(); index++) {
        if (index < OWN_BATCHES) batches[index]();
        is_aborted = is_aborted || (context->should_abort && context->should_abort(context->abort_data));
        if (is_aborted) msl_command_buffer_release(encoded[index].get());
        else context->device->queue->commit(encoded[index].get());
    }
    return is_aborted ? GGML_STATUS_ABORTED : GGML_STATUS_SUCCESS;
}

void ggml_metal_graph_optimize(ggml_metal_t, ggml_cgraph *graph) { ggml_graph_optimize(graph); }

void ggml_metal_set_tensor_async(ggml_metal_t, ggml_tensor *tensor, const void *data, size_t offset, size_t size) {
    ggml_metal_buffer_set_tensor(buffer_of(tensor), tensor, data, offset, size);
}

void ggml_metal_get_tensor_async(ggml_metal_t, const ggml_tensor *tensor, void *data, size_t offset, size_t size) {
    ggml_metal_buffer_get_tensor(buffer_of(tensor), tensor, data, offset, size);
}

bool ggml_metal_cpy_tensor_async(ggml_metal_t, ggml_metal_t, const ggml_tensor *from, ggml_tensor *to) {
    return ggml_metal_buffer_cpy_tensor(buffer_of(to), from, to);
}

void ggml_metal_event_record(ggml_metal_t context, ggml_metal_event_t event) {
    context->device->queue->submit([&](MslCommandBuffer *commands) { ggml_metal_event_encode_signal(event, commands); });
}

void ggml_metal_event_wait(ggml_metal_t context, ggml_metal_event_t event) {
    context->device->queue->submit([&](MslCommandBuffer *commands) { ggml_metal_event_encode_wait(event, commands); });
}

void ggml_metal_set_abort_callback(ggml_metal_t context, ggml_abort_callback callback, void *data) {
    context->should_abort = callback;
    context->abort_data = data;
}

const char *ggml_metal_get_name(ggml_metal_t context) { return context->device->props.name; }
ggml_metal_event_t ggml_metal_get_ev_cpy(ggml_metal_t context) { return context->copied; }
bool ggml_metal_supports_family(ggml_metal_t context, int family) { return family <= context->device->props.gpu_family; }

// The number of encoders is fixed, and there is no frame capture.
void ggml_metal_set_n_cb(ggml_metal_t, int) {}
void ggml_metal_capture_next_compute(ggml_metal_t) {}
