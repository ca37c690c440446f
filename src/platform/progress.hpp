#pragma once

#include <chrono>

#include "util/reporter.hpp"

namespace cudaenv {

// A bar on standard error, drawn only on a terminal and wiped when it ends. A total of zero is not known.
Reporter::Bar start_progress(std::string label, std::uint64_t total_bytes);

// The same for work of unknown size: its label, the time so far, and the last line of its program.
// Each whole line goes to `keep`, also with no terminal.
Reporter::Status start_status(std::string label, std::function<void(std::string_view line)> keep);

// The bar as text, narrower than `columns`.
std::string progress_line(std::string_view label, std::uint64_t done, std::uint64_t total,
                          std::chrono::milliseconds elapsed, std::size_t columns);

}  // namespace cudaenv
