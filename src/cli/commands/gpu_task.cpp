#include "cli/command.hpp"
#include "verify/tasks.hpp"

namespace cudaenv {
namespace {

int run(Context& /*context*/, const Arguments& arguments) {
    return answer_parent([&] { return run_task(arguments.all("TASK")); });
}

}  // namespace

Command gpu_task_command() {
    const Option task{.name = "TASK", .help = "its name and arguments", .required = true, .repeats = true};
    return {task_command, Group::hidden, "load one of NVIDIA's libraries for another cudaenv process", "", {task}, run};
}

}  // namespace cudaenv
