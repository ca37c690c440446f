#pragma once

#include "util/error.hpp"

namespace cudaenv {

// How a long job reaches the person while it goes on. What it has to show at its end, it returns.
struct Reporter {
    // Counts bytes, from any thread. The bar ends with the last copy of it.
    using Bar = std::function<void(std::uint64_t bytes)>;
    // Shows that work goes on, and takes what its program prints. It ends with the last copy of it.
    using Status = std::function<void(std::string_view output)>;

    std::function<void(std::string_view line)> say;
    std::function<void(const Problem&)> warn;
    std::function<void(const Problem&)> fail;  // an error that the job catches, so that it can still give its report
    std::function<void(const std::vector<Strings>& rows)> show_table;
    std::function<bool(const std::string& question)> confirm;              // false when there is nobody to ask
    std::function<Bar(std::string label, std::uint64_t total)> start_bar;  // a total of zero is not known
    std::function<Status(std::string label)> start_status = [](const std::string&) { return [](std::string_view) {}; };
    // What only --verbose and the log have.
    std::function<void(std::string_view line)> detail = [](std::string_view) {};
    bool can_ask = false;
    bool shows_progress = false;
    bool is_verbose = false;

    void warn_of_each(const Problems& problems) const { std::ranges::for_each(problems, warn); }
};

}  // namespace cudaenv
