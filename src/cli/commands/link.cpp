#include "python/link.hpp"
#include "cli/command.hpp"
#include "platform/messages.hpp"
#include "store/shims.hpp"

namespace cudaenv {
namespace {

int link(Context& context, const Arguments& arguments) {
    const Environment environment = require_environment(context.surroundings().absolute(arguments.get("ENV")));
    if (arguments.has("--undo")) {
        tell(unlink_environment(environment) ? "That Python no longer follows cudaenv" : "That Python was not linked");
        return exit_status::done;
    }
    // The shim starts sooner.
    const Path program = on_windows ? context.surroundings().program : installed_shim_program(context.surroundings());
    tell(fmt::format("That Python now applies the selection whenever it starts, through {}",
                     link_environment(environment, program, context.store().root)));
    return exit_status::done;
}

}  // namespace

Command link_command() {
    return {"link",
            Group::integration,
            "make a Python follow the selection with no hook",
            "cudaenv link .venv",
            {{.name = "ENV",
              .help = "a virtual or conda environment, or its python",
              .offer = Option::Offer::folders,
              .required = true},
             {"--undo", "", "take the link out again"}},
            link};
}

}  // namespace cudaenv
