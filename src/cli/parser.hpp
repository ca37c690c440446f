#pragma once

#include "cli/command.hpp"

namespace cudaenv {

// `words` follow the command's name. Throws a usage error.
Arguments parse_arguments(const Command& command, Strings words);

}  // namespace cudaenv
