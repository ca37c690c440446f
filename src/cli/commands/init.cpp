#include "cli/command.hpp"
#include "platform/messages.hpp"
#include "shell/hook.hpp"

namespace cudaenv {
namespace {

int init(Context& context, const Arguments& arguments) {
    print_raw(integration_script(context, shell_named(arguments.get("SHELL"))));
    return exit_status::done;
}

}  // namespace

Command init_command() {
    return {"init",
            Group::integration,
            "print the shell integration",
            "eval \"$(cudaenv init bash)\"",
            {{.name = "SHELL",
              .help = join(names_of_shells_with_hook(), ", "),
              .choices = names_of_shells_with_hook(),
              .required = true}},
            init};
}

}  // namespace cudaenv
