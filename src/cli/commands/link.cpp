#include "python/link.hpp"
#include "cli/command.hpp"
#include "core/pin.hpp"
#include "discover/conda_places.hpp"
#include "plan/own_environment.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "store/noted_folders.hpp"
#include "store/shims.hpp"

namespace cudaenv {
namespace {

Path environment_to_link(const Context& context, const Arguments& arguments) {
    const Surroundings& surroundings = context.surroundings();
    if (arguments.has("ENV")) return environment_meant(surroundings, context.knowledge(), arguments.get("ENV"));
    if (Path active = active_environment(context.variables()).prefix; !active.empty()) return active;
    // Up to the project's top, but never the home folder's own.
    for (Path at = surroundings.working_folder(); at.has_relative_path(); at = at.parent_path()) {
        if (at != surroundings.working_folder() && at == surroundings.find_home()) break;
        if (is_folder(at / environment_name)) return at / environment_name;
        if (is_present(at / ".git") || is_present(at / pin_file_name)) break;
    }
    Strings names;
    for (const auto& one : conda_environments(surroundings, context.knowledge())) add_once(names, one.name);
    throw usage_error(fmt::format("no Python environment is active, and this project has no {}", environment_name),
                      names.empty() ? "give the environment's folder"
                                    : "give its folder, or one of conda's names: " + join(names, ", "));
}

int link(Context& context, const Arguments& arguments) {
    const Environment environment = require_environment(environment_to_link(context, arguments));
    const std::string place = context.surroundings().shorten(environment.prefix);
    if (arguments.has("--undo")) {
        tell(fmt::format("The Python in {} {}", place,
                         unlink_environment(environment) ? "no longer follows cudaenv" : "was not linked"));
        forget_folder(context.store(), Noted::linked, environment.prefix);
        if (const Path pin = environment.prefix / pin_file_name; is_present(pin))
            tell(fmt::format("While it is active, {} still decides; delete that file to end this", pin));
        return exit_status::done;
    }
    // The shim starts sooner.
    const Path program = on_windows ? context.surroundings().program : installed_shim_program(context.surroundings());
    tell(fmt::format("The Python in {} now applies the selection whenever it starts, through {}", place,
                     link_environment(environment, program, context.store().root)));
    note_folder(context.store(), Noted::linked, environment.prefix);
    return exit_status::done;
}

}  // namespace

Command link_command() {
    return {"link",
            Group::integration,
            "make a Python follow the selection with no hook",
            "cudaenv link .venv",
            {{.name = "ENV",
              .help = "a folder, a python, or a conda environment's name; by default the active one, else .venv",
              .offer = Option::Offer::folders},
             {"--undo", "", "take the link out again"}},
            link};
}

}  // namespace cudaenv
