#pragma once

#include "cli/command.hpp"
#include "diagnose/fitting.hpp"

namespace cudaenv {

Option for_option();

inline bool names_toolkit(const Arguments& arguments) {
    return arguments.has("SPEC") || arguments.has("--for");
}

// What --for asks for, with --cudnn and --library-path applied. It need not be installed yet.
Fitting read_for(const Context& context, const Arguments& arguments);

// The same when it is to be selected now. Throws, with the commands, when something is missing.
Choice choice_for(const Context& context, const Arguments& arguments);

}  // namespace cudaenv
