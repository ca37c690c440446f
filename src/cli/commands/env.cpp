#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "export/formats.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "shell/shell.hpp"

namespace cudaenv {
namespace {

Strings env_formats() {
    Strings names = shell_names();
    append(names, {"dotenv", "github"});
    return names;
}

int env(Context& context, const Arguments& arguments) {
    const Activation activation = activate(context, read_request(context, arguments));
    // What is named here is a choice, which the shims and the hook must follow too.
    const bool chosen = arguments.has("SPEC") || !read_overrides(context, arguments).settings.empty();
    const Variables& current = context.variables();
    const Variables wanted = chosen ? activation.pinned_in(current) : activation.applied_to(current);
    Assignments changes = difference(current, wanted);
    // What is applied here already must be printed too, since the output may be used elsewhere.
    for (const auto& change : difference(without_plan(current), wanted)) add_once(changes, change);

    if (arguments.has("--json")) {
        print_raw(to_json(Value::object({{"variables", json_of(changes)}})) + "\n");  // to be applied, so not masked
    } else if (arguments.get("--shell") == "dotenv") {
        print_raw(format_dotenv(changes));
    } else if (arguments.get("--shell") == "github") {
        write_github_files(current, activation.plan, changes);
        tell("The later steps use " + activation.selection.title());
    } else {
        const Shell shell = arguments.has("--shell") ? shell_named(arguments.get("--shell"))
                                                     : detect_shell(current).value_or(shell_named("sh"));
        const std::string code = shell.render(changes);
        if (shell.name == "cmd" && std::ranges::any_of(code, [](unsigned char c) { return c > '~'; })) {
            warn("these lines are UTF-8, which cmd reads only after `chcp 65001`", {},
                 {"`cudaenv use` needs no such step"});
        }
        print_raw(code);
    }
    return exit_status::done;
}

}  // namespace

Command env_command() {
    return {"env",
            Group::switching,
            "print the change to the environment, and make none",
            "cudaenv env 12.4 --shell bash",
            selection_options({arch_option(),
                               {"--shell",
                                "SHELL",
                                "the syntax to print, by default this shell's; github writes to the runner's files",
                                {},
                                env_formats()},
                               json_option()}),
            env};
}

}  // namespace cudaenv
