#include "platform/command_line.hpp"

#include "util/error.hpp"

namespace cudaenv {
namespace {

// Backslashes are doubled only where a quote follows them.
std::string in_quotes(std::string_view word, std::string_view inner_quote) {
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') {
            text.append(backslashes, '\\').append(inner_quote);
        } else {
            text += c;
        }
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

}  // namespace

std::string join_command_line(const Strings& words) {
    Strings quoted;
    for (const auto& word : words) {
        const bool plain = !word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos;
        quoted.push_back(plain ? word : in_quotes(word, "\\\""));
    }
    return join(quoted, " ");
}

std::string_view arguments_in(std::string_view command_line) {
    bool quoted = false;
    for (std::size_t at = 0; at < command_line.size(); ++at) {
        if (command_line[at] == '"') quoted = !quoted;
        if (!quoted && (command_line[at] == ' ' || command_line[at] == '\t')) return command_line.substr(at);
    }
    return {};
}

std::string batch_command_line(const Strings& words) {
    const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("-_./:\\+", {&c, 1}); };
    Strings quoted;
    for (const auto& word : words) {
        if (word.find_first_of("\r\n") != std::string::npos) {
            throw Error("a batch file cannot be given an argument with a line break", {}, exit_status::usage);
        }
        const bool plain = !word.empty() && std::ranges::all_of(word, is_plain);
        quoted.push_back(plain ? word
                               : replace_all(in_quotes(word, "\"\""), "%", fmt::format("%{}%", percent_variable)));
    }
    return " /d /v:off /s /c \"" + join(quoted, " ") + "\"";
}

}  // namespace cudaenv
