#pragma once

#include "cli/command.hpp"

namespace cudaenv {

Error unknown_command(const std::vector<Command>& commands, const Strings& words);

// `words` follow the command's name. Throws a usage error.
Arguments parse_arguments(const Command& command, Strings words);

}  // namespace cudaenv
