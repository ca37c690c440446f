#pragma once

#include <cstddef>
#include <functional>

namespace cudaenv {

std::size_t processor_count();

// Calls `work` with each index below `count`, in order, from up to `threads` threads.
// After a failure no more are begun, `on_failure` is called, and the first error is thrown once the rest have ended.
void share_work(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& on_failure = {});

}  // namespace cudaenv
