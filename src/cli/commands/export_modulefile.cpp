#include "cli/command.hpp"
#include "export/formats.hpp"
#include "export/module_tree.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"

namespace cudaenv {
namespace {

int export_all(const Context& context, const Path& folder) {
    const auto modules = all_modules(context.catalog());
    make_folders(folder);
    int status = exit_status::done;
    for (const auto& module : modules) {
        const Path file = folder / module.first;
        status = std::max(status, report_errors([&] {
                              write_module(context, file, module.second);
                              print_line("wrote " + file.string());
                              return exit_status::done;
                          }));
        throw_if_interrupted();
    }
    for (const auto& file : find_paths(folder, "*")) {
        if (!modules.contains(name_of(file)) && delete_stale_module(context, file))
            print_line("deleted " + file.string());
    }
    return status;
}

int export_modulefile(Context& context, const Arguments& arguments) {
    if (arguments.has("--all")) {
        if (arguments.values.size() > 1)
            throw usage_error("--all takes nothing else", "give either a SPEC or --all DIR");
        return export_all(context, context.surroundings().absolute(arguments.get("--all")) / "cuda");
    }
    print_raw(format_modulefile(activate(context, read_request(context, arguments))));
    return exit_status::done;
}

}  // namespace

Command export_modulefile_command() {
    return {
        "export modulefile",
        Group::integration,
        "print a modulefile for Environment Modules or Lmod",
        "cudaenv export modulefile 12.4 > modulefiles/cuda/12.4",
        selection_options({arch_option(),
                           {"--all", "DIR", "write DIR/cuda/ with a file for each toolkit and each cuDNN that fits it",
                            Option::Offer::folders}}),
        export_modulefile};
}

}  // namespace cudaenv
