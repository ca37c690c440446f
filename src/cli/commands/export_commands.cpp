#include "cli/command.hpp"
#include "cli/output.hpp"
#include "export/formats.hpp"
#include "workflows/module_tree.hpp"

namespace cudaenv {
namespace {

int export_dockerfile(Context& context, const Arguments& arguments) {
    Request request = read_request(context, arguments);
    // The lock holds for the pin as it is.
    if (!arguments.values.empty()) request.locked_toolkit = {};
    print_raw(format_dockerfile(context, request));
    return exit_status::done;
}

int export_modulefile(Context& context, const Arguments& arguments) {
    if (!arguments.has("--all")) {
        print_raw(format_modulefile(activate(context, read_request(context, arguments))));
        return exit_status::done;
    }
    if (arguments.values.size() > 1) throw usage_error("--all takes nothing else", "give either a SPEC or --all DIR");
    const Path folder = context.surroundings().absolute(arguments.get("--all")) / "cuda";
    const ModuleTreeReport report = renew_module_tree(context, folder, terminal_reporter());
    for (const auto& file : report.written) print_line("wrote " + file.string());
    for (const auto& file : report.deleted) print_line("deleted " + file.string());
    return report.status;
}

}  // namespace

std::vector<Command> export_commands() {
    const Option all{"--all", "DIR", "write DIR/cuda/ with a file for each toolkit and each cuDNN that fits it",
                     Option::Offer::folders};
    return {{"export dockerfile", Group::integration, "print a Dockerfile that installs what the project asks for",
             "cudaenv export dockerfile > Dockerfile", selection_options({arch_option()}), export_dockerfile},
            {"export modulefile", Group::integration, "print a modulefile for Environment Modules or Lmod",
             "cudaenv export modulefile 12.4 > modulefiles/cuda/12.4", selection_options({arch_option(), all}),
             export_modulefile}};
}

}  // namespace cudaenv
