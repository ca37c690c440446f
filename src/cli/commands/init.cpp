#include "cli/command.hpp"
#include "platform/messages.hpp"
#include "shell/hook.hpp"
#include "util/embedded.hpp"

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

}  // namespace

Command init_command() {
    return {
        .name = "init",
        .group = Group::integration,
        .summary = "print the shell integration",
        .example = "eval \"$(cudaenv init bash)\"",
        .options = {{.name = "SHELL", .help = join(init_choices(), ", "), .choices = init_choices(), .required = true}},
        .run = init,
        .needs_store = false};
}

}  // namespace cudaenv
