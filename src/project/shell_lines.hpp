#pragma once

#include "project/readers.hpp"

namespace cudaenv {

// The words of each command on a line, without its prompt, its secrets, and what it is piped to.
std::vector<Strings> commands_in(std::string_view line);
// From the program on: without sudo and the variables that are set for it. Each spelling of pip, conda and python
// becomes that word, and so does a program that takes their arguments, such as mim.
Strings bare_command(const Strings& words);
// As `sudo apt install` does.
bool installs_for_system(const Strings& words);
bool is_python_program(std::string_view program);
// Empty when the command runs none.
std::string shell_script_in(const Strings& bare);
// A variable, a blank for the reader to fill, or a masked secret.
bool is_placeholder(std::string_view word);

}  // namespace cudaenv
