#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "select/activation.hpp"
#include "store/shims.hpp"

namespace cudaenv {
namespace {

int which(Context& context, const Arguments& arguments) {
    const Activation activation = activate(context, read_request(context, arguments));
    const std::string name = arguments.get("TOOL");
    const auto program = activation.selection.toolkit ? activation.tool(name)
                                                      : program_behind_shims(name, without_plan(context.variables()));
    if (!program) throw missing_tool(activation.selection, name);
    print_path(arguments.has("--json"), *program);
    return exit_status::done;
}

}  // namespace

Command which_command() {
    return {"which",
            Group::switching,
            "print the program that a tool's name stands for",
            "cudaenv which nvcc",
            {{.name = "TOOL", .help = "a program of the toolkit", .offer = Option::Offer::programs, .required = true},
             json_option()},
            which};
}

}  // namespace cudaenv
