#include "cli/command.hpp"
#include "machine/driver.hpp"
#include "verify/verify.hpp"

namespace cudaenv {
namespace {

int run_gpu_task(Context& /*context*/, const Arguments& arguments) {
    return answer_parent([&] { return run_task(arguments.command); });
}

}  // namespace

Command internal_gpu_task_command() {
    return {.name = task_command,
            .group = Group::hidden,
            .summary = "load one of NVIDIA's libraries for another cudaenv process",
            .run = run_gpu_task,
            .takes_command = true};
}

}  // namespace cudaenv
