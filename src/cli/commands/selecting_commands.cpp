#include "cli/ceiling_note.hpp"
#include "cli/command.hpp"
#include "cli/finding.hpp"
#include "cli/window.hpp"
#include "core/applied.hpp"
#include "machine/serving_cudnn.hpp"
#include "plan/step.hpp"
#include "platform/messages.hpp"
#include "platform/terminal.hpp"
#include "select/activation.hpp"
#include "select/build_settings.hpp"
#include "select/caller.hpp"
#include "select/desktop.hpp"
#include "shell/hook.hpp"
#include "store/noted_folders.hpp"
#include "store/shims.hpp"
#include "store/transaction.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

// Its choice, to be selected now. Throws, with the commands, when something is missing.
Choice registered_choice(Solution solution) {
    if (solution.is_complete()) return solution.choice;
    const Fix get_it{.commands = solution.commands(), .purpose = "to get it"};
    if (solution.needs_toolkit) throw Error("some of what it needs is not installed yet", {get_it});
    tell("Running it needs only a driver. To build extensions too: " + get_it.text());
    solution.choice.toolkit = {};
    return solution.choice;
}

bool names_toolkit(const Arguments& arguments) {
    return arguments.has("SPEC") || arguments.has("--for");
}

bool read_unset(const Arguments& arguments) {
    if (arguments.has("--unset") && arguments.values.size() > 1) {
        throw usage_error("--unset takes nothing else", "give either a SPEC or --unset");
    }
    return arguments.has("--unset");
}

// Checks that the choice on the command line can be met. Flags with no SPEC change `standing`.
Activation read_choice(const Context& context, const Arguments& arguments, const std::optional<Choice>& standing) {
    if (arguments.has("--for"))
        return activate(context, {registered_choice(read_for(context, arguments)), Origin::argument});
    Overrides overrides = read_overrides(context, arguments);
    if (!overrides.toolkit) {
        if (!standing || arguments.values.empty()) {
            throw usage_error("no CUDA version was given",
                              "name one, such as 12.4; `cudaenv list` shows those that are registered");
        }
        return activate(context, {overrides.applied_to(*standing), Origin::argument});
    }
    Request request = find_request(context, overrides);
    request.choice = with_serving_cudnn(context, request.choice);
    return activate(context, request);
}

// With the cuDNN that was resolved, so that adding a newer one later does not change a project. Flags with no SPEC
// change nothing but their own settings.
Choice lasting_choice(const Selection& selection, const Arguments& arguments) {
    Choice choice = selection.request.choice;
    if (!names_toolkit(arguments)) return choice;
    if (const Companion* cudnn = selection.find(cudnn_name))
        choice.with.try_emplace(cudnn_name, CompanionSpec{.version = cudnn->version});
    return choice;
}

void announce(const Context& context, const Activation& activation, const std::string& where) {
    const Selection& selection = activation.selection;
    tell(fmt::format("{} {}", where, selection.toolkit ? selection.title() : "the system's own CUDA"));
    if (!selection.toolkit || selection.request.choice.with.contains(cudnn_name)) return;
    std::vector<Version> others;
    for (const auto* cudnn : fitting_builds(context.catalog(), cudnn_name, selection.toolkit->version)) {
        if (cudnn->version != selection.versions().get(cudnn_name)) others.push_back(cudnn->version);
    }
    if (!others.empty()) tell(fmt::format("  also registered: cuDNN {}; choose with --cudnn", list_versions(others)));
}

int global(Context& context, const Arguments& arguments) {
    find_installed(context, arguments, context.catalog().global);
    std::optional<Activation> activation;
    if (!read_unset(arguments)) activation = read_choice(context, arguments, context.catalog().global);
    {
        Transaction transaction(context.store());
        transaction.catalog().global =
            activation ? std::optional(lasting_choice(activation->selection, arguments)) : std::nullopt;
        transaction.commit();
    }
    context.reload();
    publish_global_choice(context);
    if (activation) {
        announce(context, *activation, "Your default is");
        warn_of_each(outranking_choice(context, Origin::global));
    } else {
        tell("You have no default now");
    }
    return exit_status::done;
}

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

// The GPU has not changed, so each architecture stays that the new toolkit can build for.
void keep_architectures(const Context& context, const Choice& standing, Choice& choice) {
    const auto toolkits = matching_toolkits(context.catalog(), choice.toolkit);
    const Version cuda = toolkits.empty() ? choice.toolkit.version : toolkits.front()->version;
    for (const auto& name : standing.architectures) {
        if (cuda.size() < 2 || can_build_for(context.knowledge(), cuda, Version::leading(name))) {
            add_once(choice.architectures, name);
        } else {
            tell(fmt::format("  the pin no longer has arch={}, which CUDA {} cannot build for", name, cuda.first(2)));
        }
    }
}

// The library path is about the project's Python, and so holds for any toolkit. The rest belonged to the old one.
void carry_over(const Context& context, Choice standing, const Arguments& arguments, Choice& choice) {
    if (!arguments.has("--library-path") && !arguments.has("--for")) choice.library_path = standing.library_path;
    if (!arguments.has("--arch") && choice.toolkit.kind != Spec::Kind::system) {
        keep_architectures(context, standing, choice);
        standing.architectures.clear();
    }
    const Settings kept = choice.settings();
    for (const auto& setting : standing.settings()) {
        if (std::ranges::count(kept, setting.first, &Settings::value_type::first) == 0)
            tell(fmt::format("  the pin no longer has {}={}", setting.first, setting.second));
    }
}

int local(Context& context, const Arguments& arguments) {
    find_installed(context, arguments);
    Path file = context.surroundings().working_folder() / pin_file_name;
    if (read_unset(arguments)) {
        tell((remove_pin(file) ? "Removed " : "There is no ") + file.string());
        forget_folder(context.store(), Noted::pinned, file.parent_path());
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
    if (standing && names_toolkit(arguments)) carry_over(context, *standing, arguments, choice);
    write_pin(context, file, choice);
    note_folder(context.store(), Noted::pinned, file.parent_path());
    warn_of_each(outranking_choice(context, Origin::project));
    return exit_status::done;
}

std::string words_as_typed(const Context& context) {
    const Strings& words = context.surroundings().arguments;
    return as_typed(Strings(words.begin() + 1, words.end()));
}

Error hook_not_loaded(const Context& context) {
    // A cmd that only runs cudaenv.bat was most likely started by PowerShell.
    const auto shell =
        is_passing_cmd(context.variables()) ? shell_named("powershell") : detect_shell(context.variables());
    if (shell && shell->name == "cmd") {
        renew_shims_if_possible(context);
        return Error("in cmd, `cudaenv use` works through cudaenv.bat, which must come before cudaenv.exe on PATH",
                     {by_running("cudaenv setup", "for every new window"),
                      by_running(fmt::format("\"{}\" {}", batch_file_of(context.store()), words_as_typed(context)),
                                 "for this one"),
                      by_running("cudaenv exec SPEC -- COMMAND", "without it")});
    }
    return Error("`cudaenv use` changes the shell that it is typed in, and this shell has not loaded cudaenv's hook",
                 {by_running("cudaenv setup", "for every new shell"),
                  by_running(shell.value_or(shell_named("bash")).loading_line, "for this one"),
                  by_running("cudaenv exec SPEC -- COMMAND", "with no hook")});
}

int use(Context& context, const Arguments& arguments) {
    const auto shell_name = context.variables().find(evaluating_shell_variable);
    if (!shell_name || is_passing_cmd(context.variables())) throw hook_not_loaded(context);
    if (is_cmd_of_a_pipe(context.variables()))
        throw Error("in a pipe, `cudaenv use` cannot change the window",
                    {by_running("cudaenv " + words_as_typed(context))});

    find_installed(context, arguments);
    Variables wanted = context.variables();
    std::optional<Activation> activation;
    if (read_unset(arguments)) {
        set_shell_choice(std::nullopt, wanted);
    } else if (!arguments.values.empty()) {
        const auto standing = names_toolkit(arguments) ? std::nullopt : std::optional(find_request(context).choice);
        activation = read_choice(context, arguments, standing);
        // By name, so that a toolkit that is registered later does not change this shell.
        Choice choice = activation->selection.request.choice;
        if (activation->selection.toolkit) choice.toolkit = Spec::parse(activation->selection.toolkit->name);
        set_shell_choice(choice, wanted);
    } else {
        activation = activate(context, find_request(context));
    }
    if (*shell_name == "cmd") {
        hand_to_cmd(context, wanted, exit_status::done);
    } else {
        // The hook, which the shell runs next, applies it, and puts it in front even if it is the same as before.
        if (const auto receipt = wanted.find(receipt_variable))
            wanted.set(receipt_variable, for_undoing_only(*receipt));
        print_raw(shell_named(*shell_name).render(difference(context.variables(), wanted)));
    }
    if (activation) {
        announce(context, *activation, "This shell uses");
        explain_ceiling_once(context, activation->selection, "use");
    }
    if (arguments.has("--unset")) tell("This shell follows the project's or the global choice again");
    return exit_status::done;
}

}  // namespace

std::vector<Command> selecting_commands() {
    return {
        {"global", Group::switching, "select your default toolkit", "cudaenv global 12.4",
         selection_options({arch_option(), {"--unset", "", "have no default"}}), global},
        {"local", Group::switching, "select a toolkit for this project: write ./.cuda-version", "cudaenv local 12.4",
         selection_options({arch_option(),
                            for_option(),
                            {"--unset", "", "delete ./.cuda-version"},
                            {"--force", "", "write it even though it is not registered yet"}}),
         local},
        {"use", Group::switching, "select a toolkit for this shell", "cudaenv use 10.0 --cudnn 7.6",
         selection_options(
             {arch_option(), for_option(), {"--unset", "", "follow the project's or the global choice again"}}),
         use}};
}

}  // namespace cudaenv
