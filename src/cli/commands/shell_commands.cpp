#include "cli/command.hpp"
#include "cli/output.hpp"
#include "shell/hook.hpp"
#include "util/embedded.hpp"
#include "workflows/setup.hpp"

namespace cudaenv {
namespace {

Strings init_choices() {
    Strings names = names_of_shells_with_hook();
    names.emplace_back("direnv");
    return names;
}

int init(Context& context, const Arguments& arguments) {
    const std::string name = arguments.get("SHELL");
    print_raw(name == "direnv" ? std::string(embedded_file("shims/init.direnv"))
                               : integration_script(context, shell_named(name)));
    return exit_status::done;
}

// cmd has no start-up file: what it needs is in the registry.
Strings shells_to_set_up() {
    Strings names = names_of_shells_with_hook();
    if (on_windows) names.emplace_back("cmd");
    return names;
}

int setup(Context& context, const Arguments& arguments) {
    if (arguments.has("--undo")) {
        const Strings shells = arguments.has("--shell") ? arguments.all("--shell") : shells_to_set_up();
        if (!undo_setup(context, shells, terminal_reporter())) tell("No start-up file loads cudaenv");
        if (!arguments.has("--shell")) undo_links(context, terminal_reporter());
        return exit_status::done;
    }
    const auto shell =
        arguments.has("--shell") ? shell_named(arguments.get("--shell")) : detect_shell(context.variables());
    if (!shell && !on_windows)
        throw usage_error("cannot tell which shell you use",
                          "name it: cudaenv setup --shell " + join(shells_to_set_up(), "|"));

    const Scan found = scan_machine(context);
    warn_of_each(found.warnings);
    print_scan(context, found);
    set_up_shell(context, shell.value_or(shell_named("cmd")), terminal_reporter());
    return exit_status::done;
}

}  // namespace

std::vector<Command> shell_commands() {
    return {{.name = "init",
             .group = Group::integration,
             .summary = "print the shell integration",
             .example = shell_named(on_windows ? "powershell" : "bash").loading_line,
             .options =
                 {{.name = "SHELL", .help = join(init_choices(), ", "), .choices = init_choices(), .required = true}},
             .run = init,
             .needs_store = false},
            {"setup",
             Group::integration,
             "scan, and load cudaenv from your shell's start-up file",
             "cudaenv setup",
             {{"--shell", "SHELL", "the shell to set up; by default this one", {}, shells_to_set_up()},
              {"--undo", "", "take cudaenv out of the start-up files and, with no --shell, out of linked Pythons"}},
             setup}};
}

}  // namespace cudaenv
