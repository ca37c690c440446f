// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "cli/help.hpp"

namespace cudaenv {
namespace {

void declare(CLI::App& app, const Option& option, Arguments& arguments) {
    Strings& values = arguments.values[option.name];
    const auto keep = [&values](const std::string& value) { values.push_back(value); };
    if (!option.is_positional() && option.value.empty()) {
        app.add_flag_callback(option.name, [keep] { keep(""); });
        return;
    }
    // Not a vector option: CLI11 would read "[a,b]" as a list, and paths and requirements can look like that.
    constexpr int most_values = 10000;
    CLI::Option* declared = app.add_option(option.name)->each(keep)->required(option.required);
    if (option.repeats) declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.repeats && option.is_positional()) declared->expected(most_values);
}

void check_choices(const Option& option, Strings& values) {
    for (auto& value : values) {
        if (option.choices.empty()) return;
        if (!holds(option.choices, lower(value))) {
            throw usage_error(fmt::format("{} cannot be '{}'", option.name, value),
                              "write one of " + join(option.choices, ", "));
        }
        value = lower(value);
    }
}

// By its spelling, else by the part that the two have in common, as in --dry or --license.
std::optional<std::string> nearest_flag(const Command& command, std::string_view word) {
    Strings flags;
    for (const auto& option : command.options) {
        if (!option.is_positional()) flags.push_back(option.name);
    }
    const std::string stem = lower(before(word.substr(std::min(word.find_first_not_of('-'), word.size())), "="));
    if (stem.empty()) return std::nullopt;
    const auto first = [&](const auto& fits) {
        const auto found = std::ranges::find_if(flags, fits);
        return found == flags.end() ? std::nullopt : std::optional(*found);
    };
    if (auto begun = first([&](const std::string& flag) { return flag.starts_with("--" + stem); })) return begun;
    if (auto close = closest_match("--" + stem, flags)) return close;
    constexpr std::size_t shortest_part = 3;
    return first([&](const std::string& flag) {
        return stem.size() >= shortest_part && (contains(flag, stem) || contains(stem, flag.substr(2)) ||
                                                closest_match(stem, split(flag.substr(2), '-')));
    });
}

Error unexpected_word(const Command& command, const std::string& word) {
    const std::string cause = fmt::format("`cudaenv {}` does not take '{}'", command.name, word);
    if (!word.starts_with('-')) return usage_error(cause, "usage: " + synopsis(command));
    const auto meant = nearest_flag(command, word);
    return usage_error(cause, meant ? fmt::format("did you mean {}?", *meant)
                                    : fmt::format("`cudaenv {} --help` lists its options", command.name));
}

// CLI11 would take it. `--name=--x` still gives such a value.
void refuse_flag_as_value(const Command& command, const Strings& words) {
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
        const auto option = std::ranges::find(command.options, words[at], &Option::name);
        if (option == command.options.end() || option->value.empty() || !words[at + 1].starts_with("--")) continue;
        throw usage_error(fmt::format("{} needs a {}, and {} is a flag", option->name, option->value, words[at + 1]),
                          "write " + spelling(*option));
    }
}

// `cudaenv use CUDA 10.0`, typed without quotes.
void join_labelled_version(const Command& command, Strings& words) {
    if (command.options.empty() || command.options.front().name != "SPEC") return;
    if (words.size() < 2 || !same_ignoring_case(words[0], "cuda") || !Version::parse(words[1])) return;
    words.erase(words.begin());
}

}  // namespace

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
    static const ByName<std::string> of_other_managers{{"ls", "list"},
                                                       {"versions", "list"},
                                                       {"ls-remote", "list --remote"},
                                                       {"list-all", "list --remote"},
                                                       {"search", "list --remote"},
                                                       {"uninstall", "remove"},
                                                       {"rm", "remove"},
                                                       {"delete", "remove"},
                                                       {"pin", "local"},
                                                       {"override", "local"},
                                                       {"default", "global"},
                                                       {"activate", "use"},
                                                       {"switch", "use"},
                                                       {"shell", "use"},
                                                       {"deactivate", "use --unset"},
                                                       {"run", "exec"},
                                                       {"show", "current"},
                                                       {"version", "current"},
                                                       {"status", "current"},
                                                       {"where", "prefix"},
                                                       {"rehash", "scan"},
                                                       {"clean", "prune"},
                                                       {"gc", "prune"}};
    const std::string lead = below_first_word.empty() ? "" : words[0] + " ";
    const std::string ours = lead + of_other_managers.get(typed.substr(lead.size()));
    const auto meant = ours != lead && holds(names, before(ours, " --")) ? ours : closest_match(typed, names);
    return usage_error(fmt::format("'{}' is not a command", typed),
                       meant ? fmt::format("did you mean `cudaenv {}`?", *meant) : "`cudaenv --help` lists them");
}

Arguments parse_arguments(const Command& command, Strings words) {
    Arguments arguments;
    if (const auto dashes = std::ranges::find(words, "--"); command.takes_command) {
        if (dashes == words.end() || dashes + 1 == words.end()) {
            throw usage_error("a command must follow '--'", "usage: " + synopsis(command));
        }
        arguments.command.assign(dashes + 1, words.end());
        words.erase(dashes, words.end());
    }
    join_labelled_version(command, words);
    refuse_flag_as_value(command, words);

    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    app.allow_windows_style_options(false);
    for (const auto& option : command.options) declare(app, option, arguments);
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::ParseError& problem) {
        throw usage_error(problem.what(), "usage: " + synopsis(command));
    }
    for (const auto& word : app.remaining()) {
        if (word != "--") throw unexpected_word(command, word);
    }
    for (const auto& option : command.options) check_choices(option, arguments.values[option.name]);
    std::erase_if(arguments.values, [](const auto& entry) { return entry.second.empty(); });
    return arguments;
}

}  // namespace cudaenv
