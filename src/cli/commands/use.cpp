#include "cli/choosing.hpp"
#include "core/applied.hpp"
#include "platform/messages.hpp"
#include "shell/hook.hpp"

namespace cudaenv {
namespace {

Error hook_not_loaded(const Context& context) {
    const auto shell = detect_shell(context.variables());
    return Error("`cudaenv use` changes the shell that it is typed in, and this shell has not loaded cudaenv's hook",
                 {"for every new shell:  cudaenv setup",
                  "for this one:         " + shell.value_or(shell_named("bash")).loading_line,
                  "with no hook:         cudaenv exec SPEC -- COMMAND"});
}

int use(Context& context, const Arguments& arguments) {
    const auto shell_name = context.variables().find(evaluating_shell_variable);
    if (!shell_name) throw hook_not_loaded(context);

    Variables wanted = context.variables();
    if (read_unset(arguments)) {
        set_shell_choice(std::nullopt, wanted);
    } else if (!arguments.values.empty()) {
        const auto standing = arguments.has("SPEC") ? std::nullopt : std::optional(find_request(context).choice);
        const Activation activation = read_choice(context, arguments, standing);
        // By name, so that a toolkit that is registered later does not change this shell.
        Choice choice = activation.selection.request.choice;
        if (activation.selection.toolkit) choice.toolkit = Spec::parse(activation.selection.toolkit->name);
        set_shell_choice(choice, wanted);
        announce(context, activation, "This shell uses");
    } else {
        announce(context, activate(context, find_request(context)), "This shell uses");
    }
    // The hook, which the shell runs next, applies it.
    print_raw(shell_named(*shell_name).render(difference(context.variables(), wanted)));
    return exit_status::done;
}

}  // namespace

Command use_command() {
    return {"use",
            Group::switching,
            "select a toolkit for this shell",
            "cudaenv use 10.0 --cudnn 7.6",
            selection_options({unset_option("follow the project's or the global choice again")}),
            use};
}

}  // namespace cudaenv
