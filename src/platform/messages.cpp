#include "platform/messages.hpp"

#include <atomic>

#include "platform/console.hpp"
#include "platform/system.hpp"
#include "platform/terminal.hpp"
#include "util/encoding.hpp"

namespace cudaenv {

void show_in_place(std::string_view line) {
    static std::atomic<std::size_t> drawn_width = 0;
    const std::size_t width = display_width(line);
    const std::size_t earlier = drawn_width.exchange(width);
    if (earlier == 0 && width == 0) return;
    // Spaces rather than an escape code, which old Windows consoles would print.
    write_to(Stream::messages,
             fmt::format("\r{}{:{}}{}", line, "", earlier - std::min(earlier, width), width == 0 ? "\r" : ""));
}

void print_raw(std::string_view text) {
    show_in_place({});
    if (!write_to(Stream::output, text)) throw Error("cannot write to standard output");
}

void print_line(std::string_view line) {
    const std::string text = printable(line) + "\n";
    print_raw(on_windows && !is_terminal(Stream::output) ? encoded_for_caller(text).value_or(text) : text);
}

void tell(std::string_view line) {
    show_in_place({});
    write_to(Stream::messages, printable(line) + "\n");
}

void warn(const Problem& problem) {
    print_error(problem.led_by("warning"));
}

void warn(const std::string& cause, const Fixes& fixes, const Strings& facts) {
    warn(Problem{cause, fixes, facts});
}

std::string describe_problem(const Problem& problem) {
    std::string text = fmt::format("cudaenv: {}\n", printable(problem.cause));
    for (const auto& fact : problem.facts) text += fmt::format("  {}\n", printable(fact));
    auto labelled = problem.labelled_facts;
    for (const auto& fix : problem.fixes) {
        const char* usual = &fix == problem.fixes.data() ? "to fix it" : "or";
        labelled.emplace_back(fix.purpose.empty() ? usual : fix.purpose, fix.text());
    }
    for (const auto& [label, line] : labelled) text += fmt::format("  {:<12} {}\n", label + ":", printable(line));
    return text;
}

void print_error(const Problem& problem) {
    show_in_place({});
    write_to(Stream::messages, describe_problem(problem));
}

}  // namespace cudaenv
