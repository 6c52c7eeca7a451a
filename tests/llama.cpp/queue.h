// The device's one queue. Work runs in the order in which it is given, so only reading results needs a wait.
#pragma once

#include <msl_llvm.h>

#include <deque>
#include <functional>
#include <mutex>

class Queue {
  public:
    explicit Queue(MslDevice *device);

    MslCommandBuffer *new_commands();
    // Takes the command buffer over.
    void commit(MslCommandBuffer *commands);
    // Commits a command buffer that `encode` fills.
    void submit(const std::function<void(MslCommandBuffer *)> &encode);
    // Waits for all that has been submitted, apart from uploads, which nothing can overtake.
    void finish();
    // The data may be changed as soon as this returns.
    void upload(MslBuffer *to, size_t offset, const void *data, size_t size);
    // Starts the uploads now, rather than with the next commit.
    void commit_uploads();
    void download(MslBuffer *from, size_t offset, void *data, size_t size);
    void copy(MslBuffer *from, size_t from_offset, MslBuffer *to, size_t to_offset, size_t size);

  private:
    void retire_oldest();
    size_t claim_staging(size_t size);

    MslCommandQueue *queue;
    // Host memory that the device can reach, through which transfers pass.
    MslBuffer *staging;
    size_t staged = 0;
    // Gathers the uploads since the last commit.
    MslCommandBuffer *uploads = nullptr;
    std::deque<MslCommandBuffer *> in_flight;
    std::recursive_mutex lock;
};
