#include "cli/command.hpp"
#include "cli/output.hpp"

namespace cudaenv {
namespace {

int scan(Context& context, const Arguments& arguments) {
    const Scan found = scan_machine(context);
    warn_of_each(found.warnings);
    arguments.has("--json") ? print_json(json_of_catalog(context)) : print_scan(context, found);
    return exit_status::done;
}

}  // namespace

Command scan_command() {
    return {"scan",         Group::toolkits, "find the installed toolkits and cuDNN, and register them",
            "cudaenv scan", {json_option()}, scan};
}

}  // namespace cudaenv
