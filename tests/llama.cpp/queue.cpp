#include <algorithm>
#include <cstring>
#include <utility>

#include "layer.h"

static constexpr size_t STAGING_SIZE = 16 << 20;

Queue::Queue(MslDevice *device)
    : queue(CHECKED(msl_device_new_command_queue(device))),
      staging(CHECKED(msl_device_new_buffer(device, STAGING_SIZE, MSL_STORAGE_MODE_SHARED))) {}

MslCommandBuffer *Queue::new_commands() { return CHECKED(msl_command_queue_new_command_buffer(queue)); }

void Queue::submit(const std::function<void(MslCommandBuffer *)> &encode) {
    MslCommandBuffer *commands = new_commands();
    encode(commands);
    commit(commands);
}

void Queue::commit(MslCommandBuffer *commands) {
    std::lock_guard guard(lock);
    commit_uploads();
    CHECKED(msl_command_buffer_commit(commands));
    while (!in_flight.empty() && msl_command_buffer_status(in_flight.front()) != MSL_COMMAND_BUFFER_STATUS_COMMITTED) retire_oldest();
    in_flight.push_back(commands);
}

void Queue::commit_uploads() {
    std::lock_guard guard(lock);
    if (uploads) commit(std::exchange(uploads, nullptr));
}

void Queue::retire_oldest() {
    CHECKED(msl_command_buffer_wait_until_completed(in_flight.front()));
    msl_command_buffer_release(in_flight.front());
    in_flight.pop_front();
}

void Queue::finish() {
    std::lock_guard guard(lock);
    while (!in_flight.empty()) retire_oldest();
    if (!uploads) staged = 0;
}

size_t Queue::claim_staging(size_t size) {
    if (staged + size > STAGING_SIZE) {
        commit_uploads();
        finish();
    }
    const size_t start = staged;
    staged += GGML_PAD(size, 256);
    return start;
}

void Queue::copy(MslBuffer *from, size_t from_offset, MslBuffer *to, size_t to_offset, size_t size) {
    submit([&](MslCommandBuffer *commands) {
        CHECKED(msl_command_buffer_copy_buffer(commands, from, from_offset, to, to_offset, size));
    });
}

void Queue::upload(MslBuffer *to, size_t offset, const void *data, size_t size) {
    std::lock_guard guard(lock);
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        const size_t part = std::min(size - done, STAGING_SIZE), start = claim_staging(part);
        memcpy((char *)msl_buffer_contents(staging) + start, (const char *)data + done, part);
        if (!uploads) uploads = new_commands();
        CHECKED(msl_command_buffer_copy_buffer(uploads, staging, start, to, offset + done, part));
    }
}

void Queue::download(MslBuffer *from, size_t offset, void *data, size_t size) {
    std::lock_guard guard(lock);
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        const size_t part = std::min(size - done, STAGING_SIZE), start = claim_staging(part);
        copy(from, offset + done, staging, start, part);
        finish();
        memcpy((char *)data + done, (const char *)msl_buffer_contents(staging) + start, part);
    }
}
