#include "platform/host.hpp"
#include "project/readers.hpp"
#include "util/encoding.hpp"
#include "util/secrets.hpp"

namespace cudaenv {

void refuse_long_line(std::string_view text) {
    if (text.size() > longest_line) throw PastLimit(fmt::format("{} KiB for one line", longest_line >> 10));
}

Strings physical_lines(std::string_view text) {
    constexpr std::ptrdiff_t most_lines = 100'000;
    if (std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > most_lines)
        throw PastLimit(fmt::format("{} lines", most_lines));
    return split_lines(text);
}

std::vector<NumberedLine> logical_lines(std::string_view text) {
    std::vector<NumberedLine> lines;
    std::size_t number = 0;
    bool continued = false;
    for (const auto& raw : physical_lines(text)) {
        throw_if_interrupted();
        ++number;
        // A README may hold a picture.
        if (raw.size() > longest_line && contains(raw, ";base64,")) continue;
        const std::string plain = " " + replace_all(plain_ascii_forms(raw), "\t", " ");
        std::string_view line = trim(before(plain, " #"));
        // Docker allows a comment inside a continued line.
        if (line.empty() && contains(plain, "#")) continue;
        const bool joins = std::exchange(continued, line.ends_with('\\'));
        if (continued) line.remove_suffix(1);
        if (joins) {
            lines.back().text.append(" ").append(line);
        } else if (continued || !line.empty()) {
            lines.push_back({std::string(line), number});
        }
        if (!lines.empty()) refuse_long_line(lines.back().text);
    }
    return lines;
}

Strings shell_words(std::string_view line) {
    Strings words{""};
    char quote = '\0';
    for (const char c : line) {
        if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
            quote = quote == '\0' ? c : '\0';
        } else if (quote != '\0' || !contains(" ;&|()`", {&c, 1})) {
            words.back() += c;
        } else {
            if (c != ' ') words.emplace_back(1, c);
            if (!words.back().empty()) words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

Statement statement_from(std::string_view text, std::size_t line,
                         const std::function<Requirement(std::string_view)>& parse) {
    refuse_long_line(text);
    try {
        return {.requirement = parse(text), .line = line};
    } catch (const Error&) {
        return {Statement::Kind::unreadable, {std::string(trim(text)), leading_name(text)}, line};
    }
}

Statement statement_about(Statement::Kind kind, std::string_view address, std::size_t line) {
    const std::string shown = without_secrets(address);
    return {kind, {.text = shown, .address = shown}, line};
}

std::string text_of(const Value& value) {
    if (value.kind() != Value::Kind::text) return "";
    refuse_long_line(value.as_text());
    return value.as_text();
}

}  // namespace cudaenv
