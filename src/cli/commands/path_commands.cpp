#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "select/activation.hpp"
#include "store/shims.hpp"

namespace cudaenv {
namespace {

// Unchanged for `$(...)`, or as {"path": ...}.
void print_path(bool as_json, const Path& path) {
    print_raw((as_json ? to_json(Value::object({{"path", path.string()}})) : path.string()) + "\n");
}

int prefix(Context& context, const Arguments& arguments) {
    const Activation activation = activate(context, read_request(context, arguments));
    if (!activation.selection.toolkit) {
        throw Error("no CUDA is selected, so there is no prefix",
                    {by_hand("name a version, as in `cudaenv prefix 12.4`")});
    }
    print_path(arguments.has("--json"), activation.locations.root);
    return exit_status::done;
}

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

std::vector<Command> path_commands() {
    return {{"prefix", Group::switching, "print the folder that CUDA_HOME is set to", "cudaenv prefix 12.4",
             selection_options({json_option()}), prefix},
            {"which",
             Group::switching,
             "print the program that a tool's name stands for",
             "cudaenv which nvcc",
             {{.name = "TOOL", .help = "a program of the toolkit", .offer = Option::Offer::programs, .required = true},
              json_option()},
             which}};
}

}  // namespace cudaenv
