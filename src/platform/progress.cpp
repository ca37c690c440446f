#include "platform/progress.hpp"

#include <mutex>

#include "platform/messages.hpp"
#include "platform/terminal.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

using namespace std::chrono_literals;
using ProgressClock = std::chrono::steady_clock;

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
    ~Progress() { show_in_place({}); }

    void advance(std::uint64_t bytes) {
        const std::lock_guard lock(mutex_);
        done_ += bytes;
        const auto now = ProgressClock::now();
        if (now < next_drawing_) return;
        next_drawing_ = now + 100ms;
        const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(now - started_);
        show_in_place(progress_line(label_, done_, total_, elapsed, terminal_columns()));
    }

private:
    std::mutex mutex_;
    std::string label_;
    std::uint64_t total_;
    std::uint64_t done_ = 0;
    ProgressClock::time_point started_ = ProgressClock::now();
    ProgressClock::time_point next_drawing_ = started_;
};

class StatusLine {
public:
    StatusLine(std::string label, std::function<void(std::string_view)> keep)
        : label_(std::move(label)), keep_(std::move(keep)) {
        take({});
    }
    StatusLine(const StatusLine&) = delete;
    StatusLine& operator=(const StatusLine&) = delete;
    ~StatusLine() { show_in_place({}); }

    void take(std::string_view output) {
        // Only whole lines, since a part of an address may not be recognised as a secret.
        if (const std::size_t end = output.find_last_of("\r\n") + 1; end > 0) {
            for (const auto& line : split_lines(std::exchange(unfinished_, {}).append(output.substr(0, end)))) {
                if (trim(line).empty()) continue;
                keep_(line);
                latest_ = trim(line);
            }
            output.remove_prefix(end);
        }
        unfinished_ += output;
        draw();
    }

private:
    void draw() {
        const auto now = ProgressClock::now();
        if (!is_drawn_ || now < next_drawing_) return;
        next_drawing_ = now + 200ms;
        const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - started_).count();
        const std::string time = seconds == 0 ? "" : fmt::format("  {}:{:02}", seconds / 60, seconds % 60);
        constexpr std::size_t longest = 400;
        const std::string line = printable(fmt::format("{}{}  {}", label_, time, latest_)).substr(0, longest);
        show_in_place(cut_to_width(line, std::max<std::size_t>(terminal_columns(), 1) - 1));
    }

    std::string label_;
    std::function<void(std::string_view)> keep_;
    std::string unfinished_;
    std::string latest_;
    bool is_drawn_ = is_terminal(Stream::messages);
    ProgressClock::time_point started_ = ProgressClock::now();
    ProgressClock::time_point next_drawing_ = started_;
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

Reporter::Status start_status(std::string label, std::function<void(std::string_view)> keep) {
    return std::bind_front(&StatusLine::take, std::make_shared<StatusLine>(std::move(label), std::move(keep)));
}

Reporter::Bar start_progress(std::string label, std::uint64_t total_bytes) {
    if (!is_terminal(Stream::messages)) return [](std::uint64_t) {};
    return std::bind_front(&Progress::advance, std::make_shared<Progress>(std::move(label), total_bytes));
}

}  // namespace cudaenv
