#include "platform/progress.hpp"

#include <mutex>

#include "platform/terminal.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

using namespace std::chrono_literals;

std::string figures(std::uint64_t done, std::uint64_t total, std::chrono::milliseconds elapsed) {
    std::string text = human_size(done);
    if (total > 0) text += " of " + human_size(total);
    const std::uint64_t rate = elapsed < 100ms ? 0 : done * 1000 / static_cast<std::uint64_t>(elapsed.count());
    if (rate == 0) return text;
    text += fmt::format("  {}/s", human_size(rate));
    if (total == 0) return text;
    const std::uint64_t seconds = (total - done + rate - 1) / rate;
    return text + fmt::format("  {}:{:02} left", seconds / 60, seconds % 60);
}

std::string cut_to_width(std::string text, std::size_t width) {
    while (display_width(text) > width || !is_utf8(text)) text.pop_back();
    return text;
}

class Progress {
public:
    Progress(std::string label, std::uint64_t total_bytes) : label_(std::move(label)), total_(total_bytes) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() {
        if (drawn_width_ > 0) write_to(Stream::messages, "\r" + std::string(drawn_width_, ' ') + "\r");
    }

    void advance(std::uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        done_ += bytes;
        const auto now = Clock::now();
        if (now < next_drawing_) return;
        next_drawing_ = now + 100ms;
        const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(now - started_);
        std::string line = progress_line(label_, done_, total_, elapsed, terminal_columns());
        // Spaces rather than an escape code, which old Windows consoles would print.
        const std::size_t width = display_width(line);
        if (width < drawn_width_) line.append(drawn_width_ - width, ' ');
        drawn_width_ = width;
        write_to(Stream::messages, "\r" + line);
    }

private:
    using Clock = std::chrono::steady_clock;

    std::mutex mutex_;
    std::string label_;
    std::uint64_t total_;
    std::uint64_t done_ = 0;
    Clock::time_point started_ = Clock::now();
    Clock::time_point next_drawing_ = started_;
    std::size_t drawn_width_ = 0;
};

}  // namespace

std::string progress_line(std::string_view label, std::uint64_t done, std::uint64_t total,
                          std::chrono::milliseconds elapsed, std::size_t columns) {
    constexpr std::size_t cells = 16;
    // A line that reaches the last column wraps, and can then no longer be overwritten.
    const std::size_t width = std::max<std::size_t>(columns, 1) - 1;
    std::string rest = " ";
    if (total > 0) {
        done = std::min(done, total);
        const auto filled = static_cast<std::size_t>(done * cells / total);
        rest += "[" + std::string(filled, '#') + std::string(cells - filled, '.') + "] ";
    }
    rest = cut_to_width(rest + figures(done, total, elapsed), width);
    return cut_to_width(printable(label), width - rest.size()) + rest;
}

Reporter::Bar start_progress(std::string label, std::uint64_t total_bytes) {
    if (!is_terminal(Stream::messages)) return [](std::uint64_t) {};
    return std::bind_front(&Progress::advance, std::make_shared<Progress>(std::move(label), total_bytes));
}

}  // namespace cudaenv
