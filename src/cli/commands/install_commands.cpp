#include "cli/finding.hpp"
#include "cli/installing.hpp"
#include "cli/output.hpp"
#include "store/noted_folders.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

int install(Context& context, const Arguments& arguments) {
    if (arguments.has("SPEC") && names_a_file(arguments.get("SPEC"))) {
        refuse_options(arguments,
                       {"--cudnn", "--with", "--for", "--source", "--profile", "--component", "--locked",
                        "--download-only", "--platform", "--host-compiler"},
                       "an installer's file");
        return run_install(context, arguments, {.installer = context.surroundings().absolute(arguments.get("SPEC"))});
    }
    if (arguments.has("--for")) find_installed(context, arguments);
    const Request request = arguments.has("--for") ? Request{read_for(context, arguments).choice, Origin::argument}
                                                   : read_request(context, arguments);
    if (request.choice.toolkit.kind == Spec::Kind::system) {
        if (request.origin == Origin::system || request.origin == Origin::environment)
            throw usage_error("there is no .cuda-version here, and no version was given",
                              "name one, as in `cudaenv install 12.4`");
        tell("The choice is `system`, so there is nothing to install");
        return exit_status::done;
    }
    const InstallOptions options = read_install_options(context, arguments);
    if (request.origin == Origin::project && options.installs())
        note_folder(context.store(), Noted::pinned, request.project());
    return run_install(context, arguments,
                       {.choice = request.choice,
                        .lock = lock_for(request, options.locked),
                        .wants_compiler = arguments.has("SPEC") || options.host_compiler,
                        .insists_on_source = !options.source.empty() && !options.host_compiler,
                        .settles_for_runtime = !options.host_compiler});
}

int lock(Context& context, const Arguments& arguments) {
    const auto [file, locked] = write_lock(context, install_source(context, arguments.get("--source")),
                                           arguments.get("--profile"), arguments.has("--update"), terminal_reporter());
    std::string releases = "CUDA " + locked.toolkit.text();
    for (const auto& [name, version] : locked.companions) releases += fmt::format(" with {} {}", name, version);
    tell(fmt::format("Locked {} in {}", releases, context.surroundings().shorten(file)));
    return exit_status::done;
}

}  // namespace

std::vector<Command> install_commands() {
    auto options = selection_options({for_option()});
    append(options, install_options(toolkit_options()));
    option_named(options, "SPEC").help =
        "a version, latest, or the file of an installer or a patch; by default what the project asks for";
    option_named(options, "--cudnn").help = "the cuDNN to get with it";
    return {{"install", Group::toolkits, "download a toolkit and its libraries, without root",
             "cudaenv install 12.4 --cudnn 9", options, install},
            {"lock",
             Group::toolkits,
             "write the project's exact releases and checksums to .cuda-version.lock",
             "cudaenv lock",
             {source_option(),
              profile_option(),
              {"--update", "", "start afresh, with the newest releases that the pin allows"}},
             lock}};
}

}  // namespace cudaenv
