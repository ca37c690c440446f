#pragma once

#include "cli/command.hpp"
#include "solve/solve.hpp"

namespace cudaenv {

// --for, which `install` shares with the commands that select.

Option for_option();

// What --for asks for, with --cudnn and --library-path applied. It need not be installed yet.
Solution read_for(const Context& context, const Arguments& arguments);

}  // namespace cudaenv
