#include "cli/scanning.hpp"

namespace cudaenv {
namespace {

int scan(Context& context, const Arguments& arguments) {
    scan_and_report(context, arguments.has("--json"));
    return exit_status::done;
}

}  // namespace

Command scan_command() {
    return {"scan",         Group::toolkits, "find the installed toolkits and cuDNN, and register them",
            "cudaenv scan", {json_option()}, scan};
}

}  // namespace cudaenv
