#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

class ScriptVariables {
public:
    std::string expanded(std::string_view text);
    void assign(const Strings& words);

private:
    void set(std::string_view name, std::string_view value);

    std::map<std::string, std::string, std::less<>> values_;
    std::size_t expanded_bytes_ = 0;
};

// $NAME, ${NAME} and ${NAME:-default}. One that is not known stays as it is.
std::string ScriptVariables::expanded(std::string_view text) {
    constexpr std::size_t most_expanded = std::size_t{1} << 20;
    std::string result;
    for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
        result += text.substr(0, at);
        const bool braced = text.substr(at + 1).starts_with('{');
        text.remove_prefix(at + (braced ? 2 : 1));
        const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
        const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
        const std::string_view whole = braced ? before(text, "}") : name;
        text.remove_prefix(std::min(text.size(), whole.size() + (braced ? 1 : 0)));
        const auto found = values_.find(name);
        const std::string_view rest = whole.substr(name.size());
        if (found != values_.end() && !found->second.empty()) {
            expanded_bytes_ += found->second.size();
            if (expanded_bytes_ > most_expanded) throw PastLimit("1 MiB that variables stand for");
            result += matches_any({"//.", "//./"}, rest) ? replace_all(found->second, ".", "") : found->second;
        } else {
            result += rest.starts_with(":-") ? std::string(rest.substr(2)) : "$" + std::string(name);
        }
    }
    refuse_long_line(result.append(text));
    return result;
}

void ScriptVariables::set(std::string_view name, std::string_view value) {
    constexpr std::size_t most_variables = 10'000;
    // So that variables made of variables cannot grow without end.
    constexpr std::size_t longest_value = 256;
    values_[std::string(name)] = excerpt(value, longest_value);
    if (values_.size() > most_variables) throw PastLimit(fmt::format("{} variables", most_variables));
}

void ScriptVariables::assign(const Strings& words) {
    if (words.size() == 3 && !contains(words[1], "=")) set(words[1], words[2]);
    for (const auto& word : words) {
        if (contains(word, "=")) set(before(word, "="), after(word, "="));
    }
}

Statements read_conda_arguments(const Strings& words, std::size_t line) {
    Statements found;
    for (std::size_t at = 0; at < words.size(); ++at) {
        if (!words[at].starts_with('-')) found.push_back(conda_statement(words[at], line));
        const bool takes_value =
            holds(Strings{"-c", "--channel", "-n", "--name", "-p", "--prefix", "-f", "--file"}, words[at]);
        if (takes_value && ++at < words.size()) append(found, read_conda_channel(words[at], line));
    }
    return found;
}

Statements read_command(const Strings& words, std::size_t line) {
    const auto verb =
        std::ranges::find_if(words, [](const std::string& word) { return word == "install" || word == "create"; });
    const auto runs = [&](const Strings& patterns) {
        return std::any_of(words.begin(), verb, [&](const std::string& word) { return matches_any(patterns, word); });
    };
    if (verb == words.end()) return {};
    const Strings arguments(verb + 1, words.end());
    if (runs({"*pip", "*pip2*", "*pip3*", "*pip.exe"})) return read_pip_arguments(arguments, line);
    return runs({"*conda", "*mamba"}) ? read_conda_arguments(arguments, line) : Statements();
}

Statements read_shell_line(std::string_view text, std::size_t line) {
    Statements found;
    Strings command;
    for (const auto& word : shell_words(without_secrets(text) + " ;")) {
        if (word.size() == 1 && contains(";&|()`", word)) {
            append(found, read_command(std::exchange(command, {}), line));
        } else {
            command.push_back(word);
        }
    }
    // A command may hold any of a shell's words, and the files that it names are found by themselves.
    std::erase_if(found, [](const Statement& statement) {
        return statement.kind == Statement::Kind::unreadable || statement.kind == Statement::Kind::include ||
               statement.kind == Statement::Kind::include_constraints;
    });
    return found;
}

// Masked as a statement's text is, so that it is found in them.
Strings lines_as_cited(std::string_view text) {
    return physical_lines(without_secrets(text));
}

// A command may go on over many lines. Each statement gets the one that holds it.
Statements placed_exactly(Statements statements, const Strings& lines) {
    constexpr std::size_t longest_command = 100;
    // Each is searched for in the whole command.
    constexpr std::size_t most_placed = 500;
    if (statements.size() > most_placed) return statements;
    for (auto& statement : statements) {
        for (std::size_t at = statement.line - 1; at < std::min(lines.size(), statement.line + longest_command); ++at) {
            const bool is_here = contains(lines[at], statement.requirement.text);
            if (is_here) statement.line = at + 1;
            if (is_here || !trim(lines[at]).ends_with('\\')) break;
        }
    }
    return statements;
}

}  // namespace

Statements read_dockerfile(std::string_view text, const std::string& /*file*/) {
    Found found;
    const Strings lines = lines_as_cited(text);
    ScriptVariables variables;
    for (const auto& [written, number] : logical_lines(text)) {
        const std::string line = variables.expanded(written);
        const Strings words = shell_words(line);
        const std::string instruction = lower(before(line, " "));
        if (instruction == "arg" || instruction == "env") {
            variables.assign(words);
        } else if (instruction == "from" && words.size() > 1) {
            const bool has_flag = words[1].starts_with("--") && words.size() > 2;
            const std::string& image = words[has_flag ? 2 : 1];
            found.add(placed_exactly({statement_about(Statement::Kind::image, image, number)}, lines));
            if (const Version python = Version::leading(after(image, "python:")); python.size() > 1)
                found.add(statement_from("python=" + python.text(), number));
        } else {
            found.add(placed_exactly(read_shell_line(line, number), lines));
        }
    }
    return found.take();
}

Statements read_instructions(std::string_view text, const std::string& /*file*/) {
    Found found;
    const Strings lines = lines_as_cited(text);
    ScriptVariables variables;
    for (const auto& [written, number] : logical_lines(text)) {
        const std::string line = variables.expanded(written);
        if (contains(before(line.starts_with("export ") ? after(line, " ") : line, " "), "="))
            variables.assign(shell_words(line));
        if (!contains(line, "pip") && !contains(line, "conda "))
            found.add(placed_exactly(read_mentions(line, number), lines));
        if (contains(line, " install ") || contains(line, " create "))
            found.add(placed_exactly(read_shell_line(line, number), lines));
    }
    return found.take();
}

}  // namespace cudaenv
