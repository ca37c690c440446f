#include "cli/choosing.hpp"
#include "platform/messages.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

// A pin that cannot be read is simply replaced by a new one.
std::optional<Choice> standing_choice(const Context& context, const Arguments& arguments, const Path& file) {
    try {
        return pinned_choice(context, file);
    } catch (const Error&) {
        if (!names_toolkit(arguments)) throw;
        return std::nullopt;
    }
}

Choice selected_choice(const Context& context, const Arguments& arguments, const Activation& activation) {
    announce(context, activation, "This project uses");
    return lasting_choice(activation.selection, arguments);
}

Choice choice_to_pin_for(const Context& context, const Arguments& arguments) {
    const Solution solution = read_for(context, arguments);
    if (arguments.has("--force")) return solution.portable.value_or(solution.choice);
    const Choice here = registered_choice(solution);
    if (!solution.portable) return selected_choice(context, arguments, activate(context, {here, Origin::argument}));
    try {
        announce(context, activate(context, {*solution.portable, Origin::argument}), "This project uses");
    } catch (const Error& error) {
        throw_if_interrupted();
        warn(fmt::format("the pin names what the environment was built with, and {}", error.what()),
             {by_running("cudaenv install", "to get it"),
              by_running("cudaenv local " + here.toolkit.text + here.flags(), "to pin what is here")});
    }
    return *solution.portable;
}

// The library path is about the project's Python, and so holds for any toolkit. The rest belonged to the old one.
void carry_over(const Choice& standing, const Arguments& arguments, Choice& choice) {
    if (!arguments.has("--library-path") && !arguments.has("--for")) choice.library_path = standing.library_path;
    const Settings kept = choice.settings();
    for (const auto& setting : standing.settings()) {
        if (std::ranges::count(kept, setting.first, &Settings::value_type::first) == 0)
            tell(fmt::format("  the pin no longer has {}={}", setting.first, setting.second));
    }
}

int local(Context& context, const Arguments& arguments) {
    Path file = context.surroundings().working_folder() / pin_file_name;
    if (read_unset(arguments)) {
        tell((remove_pin(file) ? "Removed " : "There is no ") + file.string());
        return exit_status::done;
    }
    if (!names_toolkit(arguments)) file = find_project_request(context).value_or(Request{.file = file}).file;
    const auto standing = standing_choice(context, arguments, file);
    Choice choice;
    if (arguments.has("--for")) {
        choice = choice_to_pin_for(context, arguments);
    } else if (arguments.has("--force") && arguments.has("SPEC")) {
        choice = find_request(context, read_overrides(context, arguments)).choice;
    } else {
        choice = selected_choice(context, arguments, read_choice(context, arguments, standing));
    }
    if (standing && names_toolkit(arguments)) carry_over(*standing, arguments, choice);
    write_pin(context, file, choice);
    warn_of_each(outranking_choice(context, Origin::project));
    return exit_status::done;
}

}  // namespace

Command local_command() {
    return {"local",
            Group::switching,
            "select a toolkit for this project: write ./.cuda-version",
            "cudaenv local 12.4",
            selection_options({arch_option(),
                               for_option(),
                               unset_option("delete ./.cuda-version"),
                               {"--force", "", "write it even though it is not registered yet"}}),
            local};
}

}  // namespace cudaenv
