#include "cli/installing.hpp"
#include "cli/output.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

int lock(Context& context, const Arguments& arguments) {
    const auto [file, locked] =
        write_lock(context, arguments.get("--profile"), arguments.has("--update"), terminal_reporter());
    std::string releases = "CUDA " + locked.toolkit.text();
    for (const auto& [name, version] : locked.companions) releases += fmt::format(" with {} {}", name, version);
    tell(fmt::format("Locked {} in {}", releases, context.surroundings().shorten(file)));
    return exit_status::done;
}

}  // namespace

Command lock_command() {
    return {"lock",
            Group::toolkits,
            "write the project's exact releases and checksums to .cuda-version.lock",
            "cudaenv lock",
            {profile_option(), {"--update", "", "start afresh, with the newest releases that the pin allows"}},
            lock};
}

}  // namespace cudaenv
