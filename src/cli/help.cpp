#include "cli/help.hpp"

namespace cudaenv {

std::string spelling(const Option& option) {
    if (option.is_positional()) return option.name + (option.repeats ? "..." : "");
    if (option.value.empty()) return option.name;
    return option.name + " " + (option.choices.empty() ? option.value : join(option.choices, "|"));
}

std::string synopsis(const Command& command) {
    std::string text = "cudaenv " + command.name;
    for (const auto& option : command.options)
        text += option.required ? " " + spelling(option) : " [" + spelling(option) + "]";
    return command.takes_command ? text + " -- COMMAND..." : text;
}

std::vector<Command> listed(std::vector<Command> commands) {
    std::erase_if(commands, [](const Command& command) { return command.group == Group::hidden; });
    std::ranges::stable_sort(commands, {}, &Command::group);
    return commands;
}

std::string heading(Group group) {
    constexpr std::array headings{"Toolkits", "cuDNN", "Switching", "Checking", "Integration"};
    return headings.at(static_cast<std::size_t>(group));
}

std::string overall_help(const std::vector<Command>& commands) {
    std::string text = "cudaenv is a version manager for CUDA and cuDNN.\n\nusage: cudaenv COMMAND [OPTION...]\n";
    Group group = Group::hidden;
    for (const auto& command : listed(commands)) {
        if (std::exchange(group, command.group) != command.group) text += "\n" + heading(group) + "\n";
        text += fmt::format("  {:<19}{}\n  {:<19}  $ {}\n", command.name, command.summary, "", command.example);
    }
    return text + "\n`cudaenv COMMAND --help` lists a command's options; `cudaenv --version` prints the version.\n";
}

std::string command_help(const Command& command) {
    std::string text = fmt::format("cudaenv {}: {}\n\nusage: {}\n", command.name, command.summary, synopsis(command));
    if (!command.options.empty()) text += "\n";
    for (const auto& option : command.options) {
        const std::string word = spelling(option);
        constexpr std::size_t column = 28;
        text += fmt::format("  {:<{}}{}\n", word.size() < column ? word : word + "\n  " + std::string(column, ' '),
                            column, option.help);
    }
    return text + fmt::format("\nexample: {}\n", command.example);
}

Error unknown_command(const std::vector<Command>& commands, const Strings& words) {
    Strings names;
    Strings below_first_word;
    for (const auto& command : listed(commands)) {
        names.push_back(command.name);
        add_once(names, std::string(before(command.name, " ")));
        if (command.name.starts_with(words[0] + " ")) below_first_word.emplace_back(after(command.name, " "));
    }
    if (!below_first_word.empty() && words.size() == 1) {
        return usage_error(fmt::format("`cudaenv {}` needs a command", words[0]),
                           "write one of " + join(below_first_word, ", "));
    }
    const std::string typed = below_first_word.empty() ? words[0] : words[0] + " " + words[1];
    const auto meant = closest_match(typed, names);
    return usage_error(fmt::format("'{}' is not a command", typed),
                       meant ? fmt::format("did you mean `cudaenv {}`?", *meant) : "`cudaenv --help` lists them");
}

}  // namespace cudaenv
