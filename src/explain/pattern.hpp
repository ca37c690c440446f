#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/value.hpp"

namespace cudaenv::explain {

// Turns a log, in pieces of any size, into the text that patterns see: colour codes and quotes go, and each run
// of white space becomes one space or one line end.
class LogText {
public:
    void add(std::string_view bytes);

    std::string_view text() const { return text_; }
    // Must leave the last few bytes, which may be the start of a character.
    void forget_first(std::size_t count) { text_.erase(0, count); }

private:
    enum class Escape { none, begun, colour };

    void add_byte(char byte);
    bool is_in_escape(char byte);
    void add_space(char space);
    void simplify_last_character();

    std::string text_;

    Escape escape_ = Escape::none;
};

constexpr bool is_name_character(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.' || c == '+';
}

// What a pattern captured, or what was worked out from that, by name.
using Fields = std::map<std::string, std::string>;

// Letter case and the kind of white space do not count.
constexpr char fold(char c) {
    return c == '\n' ? ' ' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// One pattern of registry/errors/; docs/explain.md has the syntax. It never backtracks, and looks no further than
// `reach` from its anchor, so a log takes linear time.
class Pattern {
public:
    static constexpr std::size_t anchor_size = 4;
    static constexpr std::size_t reach = 4096;

    // Throws an error that names the file and the line of `source`.
    Pattern(std::string_view text, const Value& source);

    // Its first literal, folded.
    const std::string& anchor() const { return runs_.front().front().text; }
    bool captures() const { return captures_; }
    // Whether it matches with its anchor at `at`.
    std::optional<Fields> match(std::string_view text, std::size_t at) const;

private:
    struct Part {
        bool is_capture = false;
        std::string text;  // the literal, or the capture's name
    };
    using Run = std::vector<Part>;

    void add_run(std::string_view run, const Value& source);
    bool is_excluded(std::string_view text, std::size_t at) const;
    static bool match_run(const Run& run, std::string_view text, std::size_t& at, Fields& fields);

    bool starts_with_library_ = false;
    bool captures_ = false;
    std::vector<Run> runs_;  // with a gap between them; an empty one lets the gap cross lines
    Strings exclusions_;
};

}  // namespace cudaenv::explain
