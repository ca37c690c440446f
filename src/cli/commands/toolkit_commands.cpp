#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/removing.hpp"
#include "core/selection.hpp"
#include "platform/process.hpp"
#include "toolkits/manage.hpp"
#include "toolkits/stored_gcc.hpp"
#include "workflows/removal.hpp"

namespace cudaenv {
namespace {

Path read_host_compiler(const Context& context, const std::string& given) {
    if (given.empty() || given == "none") return {};
    const auto program = find_program(given, context.variables());
    if (!program)
        throw Error(fmt::format("there is no compiler {}", given),
                    {by_hand("give --host-compiler a C++ compiler's path, or none")});
    Path compiler = context.surroundings().absolute(*program);
    require_usable_path(compiler);
    return compiler;
}

int add(Context& context, const Arguments& arguments) {
    AddRequest request{.name = arguments.get("--name")};
    for (const auto& typed : arguments.all("DIR")) request.folders.push_back(context.surroundings().absolute(typed));
    if (arguments.has("--host-compiler"))
        request.host_compiler = read_host_compiler(context, arguments.get("--host-compiler"));
    Value added = Value::list();
    for (const auto& registration : add_toolkits(context, request)) {
        added.add(json_of(registration.toolkit));
        tell(describe_registration(context, registration));
        for (const auto& note : toolkit_notes(context, registration.toolkit)) tell("  " + note);
    }
    if (arguments.has("--json")) print_json(Value::object({{"toolkits", added}}));
    return exit_status::done;
}

int remove(Context& context, const Arguments& arguments) {
    const Toolkit toolkit = toolkit_to_remove(context, Spec::parse(arguments.get("SPEC")));
    confirm_removal(context, toolkit, reporter_for_removal(arguments));
    const auto freed = remove_toolkit(context, toolkit);
    tell(freed ? fmt::format("Removed CUDA {} and freed {}", toolkit.name, human_size(freed->own))
               : fmt::format("Forgot CUDA {}; its files at {} are untouched", toolkit.name,
                             context.surroundings().shorten(toolkit.root)));
    if (freed) tell_of_shared_bytes(context, freed->shared);

    const auto& global = context.catalog().global;
    if (global && global->toolkit.kind != Spec::Kind::system &&
        matching_toolkits(context.catalog(), global->toolkit).empty()) {
        warn(fmt::format("your default is still {}", global->toolkit.text),
             {by_running("cudaenv global VERSION"), by_running("cudaenv global --unset")});
    }
    return exit_status::done;
}

int remove_compiler(Context& context, const Arguments& arguments) {
    const StoredGcc gcc = gcc_to_remove(context, arguments.get("VERSION"));
    confirm_removal(context, gcc, reporter_for_removal(arguments));
    const auto toolkits = context.catalog().toolkits;
    const DiskUse freed = remove_gcc(context, gcc);
    tell(fmt::format("Removed GCC {} and freed {}", gcc.version, human_size(freed.own)));
    tell_of_shared_bytes(context, freed.shared);
    for (const auto& toolkit : toolkits) {
        if (toolkit.host_compiler == gcc.program)
            tell(fmt::format("The nvcc of CUDA {} now uses the system's compiler", toolkit.name));
    }
    return exit_status::done;
}

int scan(Context& context, const Arguments& arguments) {
    const Scan found = scan_machine(context);
    warn_of_each(found.warnings);
    arguments.has("--json") ? print_json(json_of_catalog(context)) : print_scan(context, found);
    return exit_status::done;
}

}  // namespace

std::vector<Command> toolkit_commands() {
    return {{"add",
             Group::toolkits,
             "register toolkits where they lie",
             on_windows ? R"(cudaenv add D:\CUDA\v10.0)" : "cudaenv add /opt/cuda-10.0",
             {{.name = "DIR",
               .help = "a toolkit's root, the folder above it, or a conda or Python environment that holds one",
               .offer = Option::Offer::folders,
               .required = true,
               .repeats = true},
              {"--name", "NAME", "the name to select it by; by default its version"},
              {"--host-compiler", "PATH|none", "the C++ compiler that its nvcc is to use", Option::Offer::files},
              json_option()},
             add},
            {"remove",
             Group::toolkits,
             "forget a toolkit; delete it only if cudaenv installed it",
             "cudaenv remove 9.2",
             {{.name = "SPEC", .help = "its name or version", .offer = Option::Offer::toolkits, .required = true},
              yes_option()},
             remove},
            {"compiler remove",
             Group::toolkits,
             "delete a GCC that cudaenv installed",
             "cudaenv compiler remove 12",
             {{.name = "VERSION", .help = "such as 12, or its folder's name", .required = true}, yes_option()},
             remove_compiler},
            {"scan",
             Group::toolkits,
             "find the installed toolkits and cuDNN, and register them",
             "cudaenv scan",
             {json_option()},
             scan}};
}

}  // namespace cudaenv
