#pragma once

#include "cli/command.hpp"

namespace cudaenv {

// Such as "--library-path auto|on|off".
std::string spelling(const Option& option);
// Such as "cudaenv add DIR... [OPTION...]".
std::string synopsis(const Command& command);

// The commands that people may use, in the order of the help.
std::vector<Command> listed(std::vector<Command> commands);
std::string heading(Group group);

// One screen of 24 lines and 80 columns.
std::string short_help(const std::vector<Command>& commands);
// Those whose name starts with `first_word`, or all. Each has its summary and an example.
std::string help_on_each(const std::vector<Command>& commands, const std::string& first_word = {});
std::string command_help(const Command& command);

}  // namespace cudaenv
