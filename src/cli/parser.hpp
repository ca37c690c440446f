#pragma once

#include "cli/command.hpp"

namespace cudaenv {

// Such as "--library-path auto|on|off".
std::string spelling(const Option& option);

// The commands that people may use, in the order of the help.
std::vector<Command> listed(std::vector<Command> commands);
std::string heading(Group group);

std::string overall_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

Error unknown_command(const std::vector<Command>& commands, const Strings& words);

// `words` follow the command's name. Throws a usage error.
Arguments parse_arguments(const Command& command, Strings words);

}  // namespace cudaenv
