#pragma once

#include "platform/messages.hpp"
#include "platform/progress.hpp"

namespace cudaenv {

// One progress bar for several downloads, which may learn their sizes late or start over. Any thread may use it.
class Meter {
public:
    // The bytes that one download still has to fetch; none when that is not known.
    using Left = std::optional<std::uint64_t>;

    explicit Meter(std::vector<Left> left) : left_(std::move(left)) { start_bar(); }

    void expect(std::size_t index, Left bytes);
    void advance(std::size_t index, std::uint64_t bytes);
    void say(std::string_view line);

private:
    void start_bar();

    std::mutex mutex_;
    std::vector<Left> left_;
    std::optional<Progress> bar_;
};

}  // namespace cudaenv
