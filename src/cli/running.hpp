#pragma once

#include "cli/command.hpp"
#include "platform/process.hpp"
#include "select/activation.hpp"

namespace cudaenv {

// The command as a shell under this selection would run it.
Launch launch_under(const Context& context, const Activation& activation, const Strings& command);

// `exec --each`: runs the command under each toolkit in turn, and prints a table of the results.
int run_under_each(const Context& context, const Arguments& arguments);

}  // namespace cudaenv
