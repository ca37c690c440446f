#include "explain/pattern.hpp"

#include <array>
#include <utility>

#include "util/text.hpp"

namespace cudaenv::explain {
namespace {

constexpr std::size_t longest_gap = 400;
constexpr std::size_t longest_capture = 80;
constexpr std::string_view library_capture = "{library}";

bool is_library_name(std::string_view name) {
    const std::string folded = lower(name);
    return folded.ends_with(".dll") || folded.ends_with(".so") || contains(folded, ".so.");
}

// The length of what a capture takes from the start of `text`; zero when it does not fit.
std::size_t capture_size(const std::string& name, std::string_view text) {
    const bool number = name != "library" && name != "word";
    const auto fits = [&](char c) { return number ? is_digit(c) || c == '.' : is_name_character(c); };
    std::size_t size = 0;
    while (size < text.size() && size < longest_capture && fits(text[size])) ++size;
    while (size > 0 && text[size - 1] == '.') --size;
    return size > 0 && name == "library" && !is_library_name(text.substr(0, size)) ? 0 : size;
}

std::string_view name_before(std::string_view text, std::size_t end) {
    std::size_t start = end;
    while (start > 0 && end - start < longest_capture && is_name_character(text[start - 1])) --start;
    return text.substr(start, end - start);
}

// A console may have wrapped the line within a word.
bool match_literal(const std::string& literal, std::string_view text, std::size_t& at) {
    for (const char wanted : literal) {
        if (at < text.size() && text[at] == '\n' && wanted != ' ') ++at;
        if (at >= text.size() || fold(text[at++]) != wanted) return false;
    }
    return true;
}

}  // namespace

void LogText::add(std::string_view bytes) {
    for (const char byte : bytes) add_byte(byte);
}

bool LogText::is_in_escape(char byte) {
    if (byte == '\x1b') {
        escape_ = Escape::begun;
    } else if (escape_ == Escape::begun ? byte == '[' : byte >= '0' && byte <= '?') {
        escape_ = Escape::colour;
    } else {
        return std::exchange(escape_, Escape::none) == Escape::colour && is_letter(byte);
    }
    return true;
}

void LogText::add_byte(char byte) {
    if ((byte == '\x1b' || escape_ != Escape::none) && is_in_escape(byte)) return;
    if (byte == '\'' || byte == '"' || byte == '`') return;
    if (byte == '\n' || byte == '\r') return add_space('\n');
    if (byte == ' ' || is_control(byte)) return add_space(' ');
    text_ += byte;
    if ((byte & 0x80) != 0) simplify_last_character();
}

void LogText::add_space(char space) {
    if (text_.empty() || (text_.back() != ' ' && text_.back() != '\n')) {
        text_ += space;
    } else if (space == '\n') {
        text_.back() = space;
    }
}

// Web pages put in hard spaces, and GCC writes curly quotes.
void LogText::simplify_last_character() {
    if (text_.ends_with("\u00a0")) {
        text_.erase(text_.size() - 2);
        return add_space(' ');
    }
    for (const std::string_view quote : {"\u2018", "\u2019", "\u201c", "\u201d"}) {
        if (!text_.ends_with(quote)) continue;
        text_.erase(text_.size() - quote.size());
        return;
    }
}

Pattern::Pattern(std::string_view text, const Value& source) {
    LogText plain;
    plain.add(text);
    const Strings pieces = split(replace_all(lower(plain.text()), " ! ", "\n"), '\n');
    std::string_view wanted = trim(pieces.front());
    exclusions_.assign(pieces.begin() + 1, pieces.end());
    starts_with_library_ = captures_ = wanted.starts_with(library_capture);
    if (starts_with_library_) wanted.remove_prefix(library_capture.size());
    for (const auto& run : split(wanted, '*')) add_run(run, source);
    if (runs_.front().empty() || runs_.front().front().is_capture || anchor().size() < anchor_size) {
        throw source.mistake(fmt::format("the pattern '{}' must start with {} plain characters", text, anchor_size));
    }
}

void Pattern::add_run(std::string_view run, const Value& source) {
    Run& parts = runs_.emplace_back();
    while (!run.empty()) {
        if (run.front() != '{') {
            parts.push_back({false, std::string(before(run, "{"))});
            run.remove_prefix(parts.back().text.size());
            continue;
        }
        if (!contains(run, "}")) throw source.mistake("a pattern has a '{' with no '}'");
        parts.push_back({true, std::string(before(run.substr(1), "}"))});
        captures_ = true;
        run = after(run, "}");
    }
}

bool Pattern::match_run(const Run& run, std::string_view text, std::size_t& at, Fields& fields) {
    std::size_t end = at;
    for (const auto& part : run) {
        if (!part.is_capture) {
            if (!match_literal(part.text, text, end)) return false;
            continue;
        }
        const bool within_name = end == at && at > 0 && is_name_character(text[at - 1]);
        const std::size_t size = within_name ? 0 : capture_size(part.text, text.substr(end));
        if (size == 0) return false;
        fields[part.text] = text.substr(end, size);
        end += size;
    }
    at = end;
    return true;
}

bool Pattern::is_excluded(std::string_view text, std::size_t at) const {
    if (exclusions_.empty()) return false;
    const std::string rest = lower(before(text.substr(at, longest_gap), "\n"));
    return std::ranges::any_of(exclusions_, [&](const auto& exclusion) { return contains(rest, exclusion); });
}

std::optional<Fields> Pattern::match(std::string_view text, std::size_t at) const {
    text = text.substr(0, at + reach);
    Fields fields;
    std::size_t end = at;
    if (!match_run(runs_.front(), text, end, fields)) return std::nullopt;
    for (std::size_t index = 1; index < runs_.size(); ++index) {
        const bool crosses_lines = runs_[index - 1].empty();
        const std::size_t limit = std::min(text.size(), end + longest_gap);
        const Run& run = runs_[index];
        const char first = run.empty() || run.front().is_capture ? '\0' : run.front().text.front();
        // Most places fail on their first character, and that test is far cheaper than a call.
        const auto may_start = [&] {
            return first == '\0' || (end < text.size() && (text[end] == '\n' || fold(text[end]) == first));
        };
        while (!may_start() || !match_run(run, text, end, fields)) {
            if (end >= limit || (text[end] == '\n' && !crosses_lines)) return std::nullopt;
            ++end;
        }
    }
    if (starts_with_library_ && !is_library_name(fields["library"] = name_before(text, at))) return std::nullopt;
    return is_excluded(text, at) ? std::nullopt : std::optional(std::move(fields));
}

}  // namespace cudaenv::explain
