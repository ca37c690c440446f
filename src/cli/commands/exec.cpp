#include "cli/command.hpp"
#include "knowledge/file_names.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "select/activation.hpp"

namespace cudaenv {
namespace {

Launch launch_under(const Context& context, const Activation& activation, const Strings& command) {
    const Variables variables = activation.pinned_in(context.variables());
    const std::string& name = command.front();
    // Not left to the shim, which a read-only store may lack.
    if (activation.selection.toolkit && is_cuda_tool(context.knowledge(), name) && !activation.tool(name)) {
        if (holds(context.knowledge().texts("layouts", "tools", "always"), name))
            throw missing_tool(activation.selection, name);
    }
    const auto program = find_program(name, variables);
    if (program) return {*program, {command.begin() + 1, command.end()}, variables};
    if (Path(name).has_parent_path() && is_present(name)) {
        throw Error(fmt::format("{} cannot be run", name), {"to mend it: check that it is a program, and chmod +x it"},
                    exit_status::not_executable);
    }
    throw Error(fmt::format("there is no program named {}", name), {}, exit_status::no_such_tool);
}

int exec(Context& context, const Arguments& arguments) {
    return become(launch_under(context, activate(context, read_request(context, arguments)), arguments.command));
}

}  // namespace

Command exec_command() {
    return {"exec",
            Group::switching,
            "run one command, and its children, under a toolkit",
            "cudaenv exec 12.4 -- cmake -B build",
            selection_options(),
            exec,
            true};
}

}  // namespace cudaenv
