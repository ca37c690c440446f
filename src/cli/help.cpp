#include "cli/help.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t screen_width = 80;

// `term`, then `text` from `column` on, over as many lines as it needs.
std::string in_two_columns(const std::string& term, std::size_t column, std::string_view text) {
    std::string lines;
    std::string line = term;
    if (line.size() + 2 > column) lines = std::exchange(line, "") + "\n";
    line.resize(column - 1, ' ');
    for (const auto& word : split(text, ' ')) {
        if (line.size() >= column && line.size() + 1 + word.size() >= screen_width)
            lines += std::exchange(line, std::string(column - 1, ' ')) + "\n";
        line += " " + word;
    }
    return lines + line + "\n";
}

}  // namespace

std::string spelling(const Option& option) {
    if (option.is_positional()) return option.name + (option.repeats ? "..." : "");
    if (option.value.empty()) return option.name;
    return option.name + " " + (option.choices.empty() ? option.value : join(option.choices, "|"));
}

std::string synopsis(const Command& command) {
    std::string text = "cudaenv " + command.name;
    for (const auto& option : command.options) {
        if (option.is_positional()) text += option.required ? " " + spelling(option) : " [" + spelling(option) + "]";
    }
    if (!std::ranges::all_of(command.options, &Option::is_positional)) text += " [OPTION...]";
    return command.takes_command ? text + " -- COMMAND..." : text;
}

std::vector<Command> listed(std::vector<Command> commands) {
    std::erase_if(commands, [](const Command& command) { return command.group == Group::hidden; });
    std::ranges::sort(commands, {}, [](const Command& command) { return std::tie(command.group, command.name); });
    return commands;
}

std::string heading(Group group) {
    constexpr std::array headings{"Toolkits", "Libraries", "Switching", "Checking", "Integration"};
    return headings.at(static_cast<std::size_t>(group));
}

std::string short_help(const std::vector<Command>& commands) {
    constexpr std::size_t column = 15;
    const Strings leading{"sync", "use", "verify", "doctor", "explain"};
    std::string text = "cudaenv is a version manager for CUDA and cuDNN.\n\nusage: cudaenv COMMAND [OPTION...]\n\n";
    for (const auto& name : leading)
        text += in_two_columns("  " + name, column, std::ranges::find(commands, name, &Command::name)->summary);
    std::map<Group, Strings> others;
    for (const auto& command : listed(commands)) {
        if (!holds(leading, command.name)) add_once(others[command.group], std::string(before(command.name, " ")));
    }
    text += "\n";
    for (const auto& [group, names] : others) text += in_two_columns(heading(group) + ":", column, join(names, ", "));
    return text +
           "\n`cudaenv COMMAND --help` shows its options, and an example.\n"
           "`cudaenv --help --all` says what every command does.\n"
           "`cudaenv --version` prints the version.\n";
}

std::string help_on_each(const std::vector<Command>& commands, const std::string& first_word) {
    constexpr std::size_t column = 21;
    std::string text;
    Group group = Group::hidden;
    for (const auto& command : listed(commands)) {
        if (!first_word.empty() && before(command.name, " ") != first_word) continue;
        if (std::exchange(group, command.group) != command.group)
            text += (text.empty() ? "" : "\n") + heading(group) + "\n";
        text += in_two_columns("  " + command.name, column, command.summary);
        text += fmt::format("{:{}}  $ {}\n", "", column, command.example);
    }
    return text;
}

std::string command_help(const Command& command) {
    constexpr std::size_t column = 26;
    std::string text = fmt::format("cudaenv {}: {}\n\nusage: {}\n", command.name, command.summary, synopsis(command));
    std::optional<std::string> section;
    for (const auto& option : command.options) {
        if (std::exchange(section, option.section) != option.section)
            text += option.section.empty() ? "\n" : fmt::format("\n{}:\n", option.section);
        text += in_two_columns("  " + spelling(option), column, option.help);
    }
    return text + fmt::format("\nexample: {}\n", command.example);
}

}  // namespace cudaenv
