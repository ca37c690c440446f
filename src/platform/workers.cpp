#include "platform/workers.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace cudaenv {

std::size_t processor_count() {
    return std::max(std::thread::hardware_concurrency(), 1U);
}

void share_work(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& on_failure) {
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr first_error;
    const auto take_turns = [&] {
        try {
            for (std::size_t index = next++; index < count && !failed; index = next++) work(index);
        } catch (...) {
            if (failed.exchange(true)) return;
            first_error = std::current_exception();
            if (on_failure) on_failure();
        }
    };
    std::vector<std::future<void>> workers(std::min(threads, count));
    for (auto& worker : workers) worker = std::async(std::launch::async, take_turns);
    for (auto& worker : workers) worker.get();
    if (first_error) std::rethrow_exception(first_error);
}

}  // namespace cudaenv
