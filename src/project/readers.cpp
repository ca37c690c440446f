#include "project/readers.hpp"
#include "platform/host.hpp"
#include "util/encoding.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t longest_quotation = 500;

void spell_out(const Value& value, std::string& text) {
    if (value.kind() == Value::Kind::text) text += " " + excerpt(text_of(value), longest_quotation);
    if (value.kind() == Value::Kind::number) text += fmt::format(" {}", value.as_number());
    for (std::size_t at = 0; at < value.items().size() && text.size() < longest_quotation; ++at) {
        if (at < value.keys().size()) text += " " + excerpt(value.keys()[at]);
        spell_out(value.items()[at], text);
    }
}

}  // namespace

std::size_t weight_of(const Statement& statement) {
    const auto& [text, package, extras, range, marker, address] = statement.requirement;
    std::size_t weight = statement.group.size() + statement.file.size() + text.size() + package.size() + marker.size() +
                         address.size() + range.local.size() + range.clauses.size() * sizeof(VersionRange::Clause);
    for (const auto& extra : extras) weight += sizeof(std::string) + extra.size();
    return weight;
}

void Allowance::spend_on(const Statement& statement) {
    constexpr std::size_t most_statements = 50'000;
    constexpr std::size_t heaviest_statement = std::size_t{16} << 10;
    constexpr std::size_t most_weight = std::size_t{16} << 20;
    throw_if_interrupted();
    const std::size_t weight = weight_of(statement);
    if (weight > heaviest_statement) throw PastLimit("16 KiB for one requirement");
    if (count_ == most_statements) throw PastLimit(fmt::format("{} requirements in all", most_statements));
    if (weight_ + weight > most_weight) throw PastLimit("16 MiB of requirements in all");
    ++count_;
    weight_ += weight;
}

void Found::add(const Statement& statement) {
    allowance_.spend_on(statement);
    statements_.push_back(statement);
    const Requirement& asked = statement.requirement;
    if (statement.kind == Statement::Kind::compiles ||
        (asked.address + asked.range.local).find_first_of("${<") == std::string::npos)
        return;
    add({Statement::Kind::unreadable, {.text = asked.text, .marker = asked.marker}, statement.line, statement.group});
}

void Found::add(const Statements& statements) {
    throw_if_interrupted();
    for (const auto& statement : statements) add(statement);
}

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
        const bool joins =
            std::exchange(continued, line.ends_with('\\') || line.ends_with(" `") || line.ends_with(" ^"));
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

std::vector<bool> lines_under(const Strings& lines, bool with_else,
                              const std::function<bool(const std::string&)>& is_wanted) {
    std::vector<bool> are_under;
    std::size_t depth = std::string::npos;
    for (const auto& line : lines) {
        const std::string code = lower(trim(before(line, "#")));
        const std::size_t indent = line.find_first_not_of(" \t");
        const bool is_else = code.starts_with("else") || code.starts_with("elif");
        if (!code.empty() && indent <= depth && !(with_else && is_else && indent == depth)) depth = std::string::npos;
        if ((is_else || code.starts_with("if ") || code.starts_with("if(")) && is_wanted(code))
            depth = std::min(depth, indent);
        are_under.push_back(depth != std::string::npos);
    }
    return are_under;
}

std::string without_blocks(std::string text, std::string_view start, std::string_view end) {
    for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
        const std::size_t stop = text.find(end, at);
        if (stop == std::string::npos) break;
        for (; at < stop + end.size(); ++at) text[at] = is_control(text[at]) ? text[at] : ' ';
    }
    return text;
}

Strings shell_words(std::string_view line) {
    Strings words{""};
    char quote = '\0';
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        const bool is_apostrophe = c == '\'' && quote == '\0' && at > 0 && is_letter(line[at - 1]);
        if (is_apostrophe || line.substr(at).starts_with("\\\"")) {
            words.back() += is_apostrophe ? c : line[++at];
        } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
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
        return unreadable(text, line);
    }
}

Statement unreadable(std::string_view text, std::size_t line) {
    const std::string shown = excerpt(trim(text), longest_quotation);
    return {Statement::Kind::unreadable, {shown, leading_name(shown)}, line};
}

Statement unreadable_value(const std::string& name, const Value& value) {
    std::string text = name;
    spell_out(value, text);
    return unreadable(text, value.line());
}

Statement under_marker(Statement statement, std::string_view marker) {
    std::string& own = statement.requirement.marker;
    if (!marker.empty()) own = own.empty() ? std::string(marker) : fmt::format("({}) and ({})", own, marker);
    if (!contains(own, "extra == ")) return statement;
    own = replace_all(own, "\"", "'");
    const std::string extra(before(after(own, "extra == '"), "'"));
    own = replace_all(own, fmt::format("extra == '{}'", extra), "'' == ''");
    if (!contains(own, "extra == ")) statement.group = normal_name(extra);
    return statement;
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

std::vector<const Value*> each_of(const Value& value) {
    std::vector<const Value*> items;
    if (value.kind() != Value::Kind::list && !value.is_null()) return {&value};
    for (const auto& item : value.items()) items.push_back(&item);
    return items;
}

}  // namespace cudaenv
