#pragma once

#include <chrono>
#include <mutex>

#include "util/reporter.hpp"

namespace cudaenv {

// A progress bar on standard error, drawn only on a terminal and wiped when it ends. Any thread may advance it.
class Progress {
public:
    // A total of zero means that it is not known.
    Progress(std::string label, std::uint64_t total_bytes);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void advance(std::uint64_t bytes);

private:
    using Clock = std::chrono::steady_clock;

    std::mutex mutex_;
    std::string label_;
    std::uint64_t total_;
    std::uint64_t done_ = 0;
    bool shown_;
    Clock::time_point started_ = Clock::now();
    Clock::time_point next_drawing_ = started_;
    std::size_t drawn_width_ = 0;
};

Reporter::Bar start_progress(std::string label, std::uint64_t total_bytes);

// The bar as text, narrower than `columns`.
std::string progress_line(std::string_view label, std::uint64_t done, std::uint64_t total,
                          std::chrono::milliseconds elapsed, std::size_t columns);

}  // namespace cudaenv
