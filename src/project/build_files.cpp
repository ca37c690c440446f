#include "core/capability.hpp"
#include "platform/host.hpp"
#include "project/native_readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// Without what stands under a test of a version, since such a build fits itself to the toolkit.
std::string without_version_branches(std::string_view text) {
    Strings lines = physical_lines(text);
    const auto is_under = lines_under(
        lines, true, [](const std::string& test) { return contains(test, "version") || contains(test, "major"); });
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (is_under[at]) lines[at].clear();
    }
    return join(lines, "\n");
}

Statements architectures_in(const std::vector<NumberedLine>& lines) {
    static const Strings naming_none{"message*", "print*", "raise*", "*remove_item*"};
    std::map<Version, std::size_t> named;
    for (const auto& [written, number] : lines) {
        throw_if_interrupted();
        std::string line = lower(written);
        if (matches_any(naming_none, line)) continue;
        for (const char* mark : {"=sm_", "=compute_", "cuda_arch_list", "cuda_architectures"})
            line = replace_all(line, mark, " -arch ");
        for (const char mark : std::string_view("\"'[](),;=")) std::ranges::replace(line, mark, ' ');
        bool in_list = false;
        for (const auto& word : shell_words(line)) {
            const Version capability = in_list ? CodeTarget::leading(word).capability : Version();
            if (!capability.empty()) named.try_emplace(capability, number);
            in_list = !capability.empty() || word == "-arch";
        }
    }
    Statements found;
    for (const auto& [capability, line] : named) {
        if (found.empty() || capability == named.rbegin()->first)
            found.push_back(statement_about(Statement::Kind::architecture, capability.text(), line));
    }
    return found;
}

// The CUDA that a command asks for, in pip's spelling. Empty when it asks for none, and "?" when it is not understood.
std::string cuda_asked_by(const Strings& words, bool stops_build) {
    static const ByName<std::string> allowed{
        {"less", ">="}, {"less_equal", ">"}, {"greater", "<="}, {"greater_equal", "<"}};
    if (words.size() < 3) return "";
    if (stops_build && matches_any({"if *cuda*version*less*", "if *cuda*version*greater*"}, join(words, " ")))
        return words.size() == 4 ? allowed.get(replace_all(words[2], "version_", "")) + " " + words[3] : "?";
    if (words[0] != "find_package" || (words[1] != "cuda" && words[1] != "cudatoolkit") || is_letter(words[2][0]))
        return "";
    return (holds(words, "exact") ? "=" : ">=") + replace_all(replace_all(words[2], "...<", ",<"), "...", ",<=");
}

}  // namespace

std::vector<NumberedLine> cmake_commands(std::string_view text) {
    constexpr std::size_t longest_command = 2'000;
    std::vector<NumberedLine> commands;
    for (const auto& line : logical_lines(text)) {
        const std::string name = lower(trim(before(line.text, "(")));
        const bool starts = contains(line.text, "(") && leading_name(name).size() == name.size() &&
                            !holds(Strings{"", "and", "or", "not"}, name);
        if (commands.empty() || starts) {
            commands.push_back(line);
        } else if (commands.back().text.size() + line.text.size() < longest_command) {
            commands.back().text += " " + line.text;
        }
    }
    return commands;
}

std::string without_cmake_blocks(std::string_view text) {
    // A second # turns a block's comment off.
    std::string code = replace_all(text, "##[", "# ");
    for (const char* level : {"==", "=", ""})
        code = without_blocks(code, fmt::format("#[{}[", level), fmt::format("]{}]", level));
    return code;
}

Statements read_architectures(std::string_view text, const std::string& /*file*/) {
    return architectures_in(logical_lines(without_version_branches(text)));
}

Statements read_cmake_lists(std::string_view text, const std::string& /*file*/) {
    const std::string code = without_cmake_blocks(text);
    Found found;
    found.add(architectures_in(cmake_commands(without_version_branches(code))));
    const auto commands = cmake_commands(code);
    for (std::size_t at = 0; at < commands.size(); ++at) {
        throw_if_interrupted();
        const NumberedLine& command = commands[at];
        const auto add = [&](Statement::Kind kind, const std::string& range) {
            Statement statement = statement_from("cuda-version" + range, command.number);
            if (statement.kind == Statement::Kind::requirement) statement.kind = kind;
            statement.requirement.text = excerpt(command.text);
            found.add(statement);
        };
        Strings words = shell_words(lower(command.text));
        std::erase_if(words, [](const std::string& word) { return word == "(" || word == ")"; });
        if (words.size() < 2) continue;
        if (const Version named = Version::leading(after(command.text, "/usr/local/cuda-")); !named.empty())
            add(Statement::Kind::mention, "=" + named.first(2).text());
        if (words[0].starts_with("cuda_add_") ||
            (holds(Strings{"project", "enable_language"}, words[0]) && holds(words, "cuda")))
            found.add(statement_about(Statement::Kind::compiles, excerpt(command.text), command.number));
        const bool stops_build =
            at + 1 < commands.size() && matches_pattern("message*(*fatal_error*", lower(commands[at + 1].text));
        if (const std::string range = cuda_asked_by(words, stops_build); !range.empty())
            add(Statement::Kind::requirement, range);
    }
    return found.take();
}

}  // namespace cudaenv
