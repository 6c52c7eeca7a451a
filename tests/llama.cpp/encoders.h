// Threads that encode while the caller's commits, as on a Mac. They last, since starting one takes as long as a batch.
#pragma once

#include <msl_llvm.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

class Encoders {
  public:
    using Batch = std::packaged_task<MslCommandBuffer *()>;

    Encoders() {
        for (auto &thread : threads) thread = std::jthread([this](std::stop_token stop) { work(stop); });
    }

    void add(Batch batch) {
        std::lock_guard guard(lock);
        waiting.push_back(std::move(batch));
        has_work.notify_one();
    }

  private:
    void work(std::stop_token stop) {
        std::unique_lock guard(lock);
        while (has_work.wait(guard, stop, [this] { return !waiting.empty(); })) {
            Batch batch = std::move(waiting.front());
            waiting.pop_front();
            guard.unlock();
            batch();
            guard.lock();
        }
    }

    std::mutex lock;
    std::condition_variable_any has_work;
    std::deque<Batch> waiting;
    std::jthread threads[2];
};
